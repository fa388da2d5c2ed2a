import fc from "fast-check";
import { expect, test } from "vitest";
import { sharedArea } from "../../../src/core/geometry.ts";
import { unwatched } from "../../../src/core/task.ts";
import { blurFaces } from "../../../src/operations/tracking/blur-faces.ts";
import { coversIn } from "../../../src/operations/tracking/covers.ts";
import { H264, make } from "../../support/media.ts";
import { framesIn, stripOf } from "../../support/strips.ts";
import { redFaceClip, redFaceRuntime } from "./red-faces.ts";

const context = { runtime: redFaceRuntime(), task: unwatched() };
const blurredOf = async (clip, fields = {}) =>
  blurFaces.apply(await stripOf(await clip), { op: "blur_faces", ...fields }, context);

/** The ramp is smooth, so only a face that shows has a sharp edge. */
function showsFace({ data, width }) {
  return data.some((level, at) => (at / 3) % width >= 3 && Math.abs(level - data[at - 9]) > 50);
}

test("a face is hidden as it enters, while the detector misses it, and as it leaves, wherever a render starts", async () => {
  // It crosses the frame, and is blue for some frames, and so no face to the detector.
  const face = "color=red:s=32x32:r=10,drawbox=t=fill:c=blue:enable='between(t,2.5,3.2)+between(t,3.8,4.3)'";
  const scene = `color=gray:s=320x180:r=10:d=6[set];${face}[face];[set][face]overlay=x='-40+64*t':y=70:shortest=1`;
  const clip = make("crossing.mp4", "-f lavfi -i", [scene], H264);
  const strip = await blurredOf(clip);
  const [before, after] = [await framesIn(await stripOf(await clip)), await framesIn(strip)];
  expect(before.filter(showsFace).length).toBeGreaterThan(50);
  expect(after.map(showsFace)).toEqual(Array(60).fill(false));
  expect(after.map((frame) => frame.at(160, 4))).toEqual(before.map((frame) => frame.at(160, 4)));
  const split = await framesIn(strip, { splits: [1, 27, 41] });
  expect(split.every((frame, index) => frame.data.equals(after[index].data))).toBe(true);
});

test("it is hidden on the first frame after a cut, but not outside the window or where it is spared", async () => {
  const clip = redFaceClip({ x: "if(lt(t,0.95),40,240)", lit: "gte(t,0.95)", seconds: 2 });
  const shown = async (fields) =>
    (await framesIn(await blurredOf(clip, fields))).map((frame) => Number(showsFace(frame))).join("");
  expect(await shown({ window: { start: 0.3 } })).toBe("11100000000000000000");
  expect(await shown({ except: { x: 0.5, y: 0, width: 0.5, height: 1 } })).toBe("00000000001111111111");
});

test("a face too small for the usual search is hidden in a shot of one frame, and when it turns up later", async () => {
  const x = "if(eq(round(10*t),3),200,if(gt(t,3.45),900+20*t,-99))";
  const clip = redFaceClip({ x, y: 40, lit: "eq(n,3)", seconds: 4.5, size: "1280x128" });
  const strip = await blurredOf(clip);
  const [before, after] = [await framesIn(await stripOf(await clip)), await framesIn(strip)];
  expect(before.filter(showsFace)).toHaveLength(11);
  expect(after.map(showsFace)).toEqual(Array(45).fill(false));
  const late = await framesIn(strip, { range: { from: 37, to: 45 } });
  expect(late.every((frame, index) => frame.data.equals(after[37 + index].data))).toBe(true);
});

test("the blur is the same whether it is laid over the face's whole course or over a part of it", async () => {
  const face = "color=red:s=48x48:r=10";
  const scene = `testsrc2=s=960x256:r=10:d=1.2,hue=s=0[set];${face}[face];[set][face]overlay=x=300+550*t:y=60+130*t:shortest=1`;
  const strip = await blurredOf(make("leaving.mp4", "-f lavfi -i", [scene], H264));
  const [whole, split] = [await framesIn(strip), await framesIn(strip, { splits: [3, 9] })];
  const rednessOf = (frame, index) => {
    const [red, green] = frame.at(Math.min(324 + 55 * index, 959), 84 + 13 * index);
    return red - green;
  };
  // Each middle is still reddish, but no longer pure red.
  expect(whole.map(rednessOf).filter((redness) => redness < 50 || redness > 150)).toEqual([]);
  expect(split.every((frame, index) => frame.data.equals(whole[index].data))).toBe(true);
});

test("a face that moves evenly is wholly covered, whichever looks miss it", () => {
  const speed = fc.double({ min: -0.03, max: 0.03, noNaN: true });
  const misses = fc.array(fc.boolean(), { minLength: 25, maxLength: 25 });
  fc.assert(
    fc.property(speed, speed, misses, (across, down, missed) => {
      const faceAt = (frame) => ({
        label: "face",
        score: 0.9,
        x: 0.5 + across * frame,
        y: 0.5 + down * frame,
        width: 0.1,
        height: 0.1,
      });
      const looks = missed.map((isMissed, frame) => ({
        frame,
        found: isMissed && frame % 4 !== 1 ? [] : [faceAt(frame)],
      }));
      const shot = { from: 0, to: 25 };
      const covers = coversIn({ ...shot, shots: [shot], changes: [], looks }, shot, 0, 25);
      for (const { frame } of looks) {
        const covered = covers
          .filter((cover) => cover.frame === frame)
          .map(({ box }) => sharedArea(box, faceAt(frame)));
        expect(Math.max(...covered)).toBeCloseTo(0.01, 6);
      }
    }),
    { seed: 1 },
  );
});
