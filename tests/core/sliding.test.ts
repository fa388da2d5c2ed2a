import fc from "fast-check";
import { expect, test } from "vitest";
import { mean } from "../../src/core/numbers.ts";
import { slidingFloor, slidingMax, slidingMean, slidingMin } from "../../src/core/sliding.ts";

test("each statistic is that of the values within reach", () => {
  const lists = fc.array(fc.integer({ min: -9, max: 9 }), { maxLength: 30 });
  const agrees = fc.property(lists, fc.nat(12), (list, reach) => {
    const values = Float32Array.from(list);
    const slowly = (statistic) =>
      values.map((_, at) => statistic(list.slice(Math.max(0, at - reach), at + reach + 1)));
    expect(slidingMax(values, reach)).toEqual(slowly((near) => Math.max(...near)));
    expect(slidingMin(values, reach)).toEqual(slowly((near) => Math.min(...near)));
    expect(slidingMean(values, reach)).toEqual(slowly(mean));
  });
  fc.assert(agrees, { seed: 15 });
});

test("a floor loses short peaks and keeps lasting steps", () => {
  expect([...slidingFloor(Float32Array.of(1, 1, 9, 9, 1, 1, 4, 4, 4, 4), 1)]).toEqual([
    1, 1, 1, 1, 1, 1, 4, 4, 4, 4,
  ]);
});
