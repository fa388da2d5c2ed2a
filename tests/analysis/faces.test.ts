import { expect, test } from "vitest";
import { cachedFaces, findFacesInScenes } from "../../src/analysis/faces.ts";
import { unwatched } from "../../src/core/task.ts";
import { cutAt } from "../../src/core/time.ts";
import { redFaceClip, redFaceRuntime } from "../operations/tracking/red-faces.ts";
import { countFrom } from "../support/media.ts";

const runtime = redFaceRuntime();

test.each([1, 3, 10, 25, 1000])(
  "each of many scenes gets its own answer, with a keyframe every %i frames",
  async (keyframes) => {
    const clip = await redFaceClip({ x: "if(lt(mod(t+0.05,3),1),100,-100)", seconds: 15, keyframes });
    const source = await runtime.open(clip);
    const scenes = cutAt({ from: 0, to: 150 }, countFrom(10, 14, 10));
    const expected = scenes.map((_, index) => index % 3 === 0);
    expect(cachedFaces(runtime, source, scenes)).toBeUndefined();
    expect(await findFacesInScenes(runtime, source, scenes, unwatched())).toEqual(expected);
    expect(cachedFaces(runtime, source, scenes)).toEqual(expected);
  },
);

test("a face that is in only the end of a long take is found", async () => {
  const source = await runtime.open(await redFaceClip({ x: "if(gt(t,9.5),100,-100)", seconds: 12 }));
  expect(await findFacesInScenes(runtime, source, [{ from: 0, to: 120 }], unwatched())).toEqual([true]);
});
