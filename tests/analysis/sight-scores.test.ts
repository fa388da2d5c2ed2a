import fc from "fast-check";
import { expect, test } from "vitest";
import { batchesOf, pixelsIn } from "../../src/analysis/scattered-frames.ts";
import { lookOf } from "../../src/analysis/sight/look.ts";
import { pictureIndexOf } from "../../src/analysis/sight/match.ts";
import { unpackVector } from "../../src/analysis/sight/packed.ts";
import { bestScoresOf, cutoffOf, descriptionOf, meanScoresOf } from "../../src/analysis/sight/score.ts";
import { dot, mean, unitVector } from "../../src/core/numbers.ts";
import { unwatched } from "../../src/core/task.ts";
import { PICTURE, REGIONS, WIDTH } from "../../src/models/sight/shapes.ts";
import { make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";

const unit = fc
  .int8Array({ minLength: WIDTH, maxLength: WIDTH })
  .map((levels) => unitVector(Float32Array.from(levels)));
const near = (vector, other) => unitVector(vector.map((value, at) => value + 0.4 * other[at]));
/** Its regions are about as far from the whole as those of real frames. */
const picture = fc
  .tuple(unit, fc.array(unit, { minLength: REGIONS, maxLength: REGIONS }))
  .map(([vector, others]) => ({ vector, regions: others.map((other) => near(vector, other)) }));

function stored(pictures) {
  const looks = pictures.map((each, frame) => lookOf(frame, { ...each, similarities: [] }));
  return JSON.parse(JSON.stringify({ views: [], looks }));
}

function scores(pictures, vector, cutoff = -Infinity) {
  const [{ regions }, description] = [pictureIndexOf(stored(pictures)), descriptionOf(vector)];
  return bestScoresOf(regions, description, meanScoresOf(regions, description), cutoff);
}

test("a stored look with nothing special in any region scores as its own vector would", () => {
  const property = fc.property(fc.array(unit, { minLength: 1, maxLength: 5 }), (vectors) => {
    const pictures = vectors.map((vector) => ({ vector, regions: Array(REGIONS).fill(vector) }));
    const [found, { looks }] = [scores(pictures, vectors[0]), stored(pictures)];
    for (const [at, vector] of vectors.entries()) {
      expect(found[at]).toBeCloseTo(dot(vector, vectors[0]), 2);
      expect(dot(unpackVector(looks[at].vector), vector)).toBeCloseTo(1, 2);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test("a look scores halfway between its whole and its best region, or its mean one if it is not shortlisted", () => {
  const pictures = fc.array(picture, { minLength: 1, maxLength: 3 });
  const property = fc.property(pictures, fc.nat(REGIONS - 1), (all, region) => {
    const wanted = all.at(-1).regions[region];
    const [best, rough] = [scores(all, wanted), scores(all, wanted, Infinity)];
    for (const [at, { vector, regions }] of all.entries()) {
      const fits = regions.map((each) => (dot(each, wanted) + dot(vector, wanted)) / 2);
      expect(best[at]).toBeCloseTo(Math.max(...fits), 2);
      expect(rough[at]).toBeCloseTo(mean(fits), 2);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test("the shortlist takes all of a little footage, and the likeliest 2,000 looks of much", () => {
  const counting = (from, length) => Float32Array.from({ length }, (_, at) => from + at);
  expect(cutoffOf([])).toBe(-Infinity);
  expect(cutoffOf([counting(-50, 100), counting(0, 0)])).toBe(-Infinity);
  expect(cutoffOf([counting(4000, 4000), counting(-4000, 8000).reverse()])).toBe(6000);
});

test("a deblocked frame far from its keyframe is nearer to the original than a rough one", async () => {
  const runtime = testRuntime();
  const input = "-f lavfi -i mandelbrot=s=320x180:r=30 -t 2 -pix_fmt yuv420p -preset veryfast -g 60";
  const late = async (name, quantiser, deblock) => {
    const source = await runtime.open(await make(name, input, `-qp ${quantiser}`));
    const [batch] = batchesOf(source, [55], PICTURE, { deblock });
    return (await pixelsIn(runtime, batch, unwatched().signal)).get(55);
  };
  const original = await late("fine.mp4", 4, true);
  const errorOf = (pixels) => mean(Array.from(pixels, (level, at) => (level - original[at]) ** 2));
  const [rough, deblocked] = [await late("rough.mp4", 42, false), await late("deblocked.mp4", 42, true)];
  expect(errorOf(deblocked)).toBeLessThan(errorOf(rough));
});
