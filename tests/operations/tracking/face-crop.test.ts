import { expect, test } from "vitest";
import { unwatched } from "../../../src/core/task.ts";
import { faceCrop } from "../../../src/operations/tracking/face-crop.ts";
import { connect } from "../../support/client.ts";
import { framesIn, stripOf } from "../../support/strips.ts";
import { FACE_SIDE, redBox, redFaceClip, redFaceRuntime } from "./red-faces.ts";

const context = { runtime: redFaceRuntime(), task: unwatched() };

async function cropped(clip, fields = {}, earlier = []) {
  return faceCrop.apply(await stripOf(await clip, earlier), { op: "face_crop", ...fields }, context);
}

const framesOf = async (...args) => framesIn(await cropped(...args));
const centreOf = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });
/** The ramp's level in a corner tells where the crop is. */
const levelOf = (frame) => frame.at(2, 2)[1];

function expectWholeFace(frames) {
  for (const frame of frames) expect(redBox(frame).width).toBeGreaterThanOrEqual(FACE_SIDE - 2);
}

test("the crop is the largest even box of the aspect, and validation looks at no frame", async () => {
  const clip = redFaceClip({ x: 100, seconds: 1 });
  const { entries } = context.runtime.cache.usage();
  expect((await cropped(clip)).size).toEqual({ width: 100, height: 180 });
  expect((await cropped(clip, { target_aspect: [4, 1] })).size).toEqual({ width: 320, height: 80 });
  expect(context.runtime.cache.usage().entries).toBe(entries);
});

test("a face that crosses the frame stays wholly in the crop, also after other operations", async () => {
  const clip = redFaceClip({ x: "10+68*t" });
  const frames = await framesOf(clip);
  expect(frames).toHaveLength(40);
  expectWholeFace(frames);
  const earlier = [
    { op: "speed_change", speed: 2 },
    { op: "crop", mode: "custom", x: 8, width: 312, height: 160 },
  ];
  expectWholeFace(await framesOf(clip, {}, earlier));
});

test("the camera rests while the face sways, unless smoothing is off", async () => {
  const clip = redFaceClip({ x: "220+7*sin(3*t)" });
  expect(new Set((await framesOf(clip)).map(levelOf)).size).toBe(1);
  expect(new Set((await framesOf(clip, { smoothing: 0 })).map(levelOf)).size).toBeGreaterThan(2);
});

test("at a cut between two looks, the camera jumps on the very frame", async () => {
  const clip = redFaceClip({ x: "if(lt(t,1.95),40,240)", lit: "gte(t,1.95)" });
  const frames = await framesOf(clip, { detection_interval: 7, max_speed: 0.01 });
  for (const frame of frames) expect(Math.abs(centreOf(redBox(frame)).x - 50)).toBeLessThanOrEqual(4);
});

test.each([
  [{ framing_rule: "center" }, 90],
  [{}, 90 + 32],
  [{ vertical_offset: 0.1 }, 90 - 32],
  [{ framing_rule: "headroom" }, 90 + 48],
  [{ framing_rule: "thirds" }, 60],
  [{ framing_rule: "dynamic" }, 60],
  [{ vertical_offset: -0.5, padding: 1 }, 180 - 1.5 * FACE_SIDE],
])("%o puts the face %i px down the crop", async (fields, down) => {
  const clip = redFaceClip({ x: 76, y: 164, size: "180x320", seconds: 1 });
  const [frame] = await framesOf(clip, { target_aspect: [1, 1], ...fields });
  expect(Math.abs(centreOf(redBox(frame)).y - down)).toBeLessThanOrEqual(2);
});

test("each fallback does its own thing once the face has gone", async () => {
  const clip = redFaceClip({ x: "if(lt(t,1.5),260,-100)" });
  const ends = async (fallback) => {
    const frames = await framesOf(clip, { fallback });
    expectWholeFace(frames.slice(0, 15));
    return [frames[0], frames[39]];
  };
  const [first, held] = await ends("last_position");
  expect(levelOf(held)).toBe(levelOf(first));
  const [middle] = await framesIn(await stripOf(await clip, [{ op: "crop", width: 100, height: 180 }]));
  expect(levelOf((await ends("center"))[1])).toBe(levelOf(middle));
  const [, whole] = await ends("full_frame");
  expect(whole.at(50, 10)).toEqual([0, 0, 0]);
  expect(whole.at(98, 90)[1] - whole.at(1, 90)[1]).toBeGreaterThan(125);
});

test("a long clip has the same pixels however it is split, and one frame needs only the footage near it", async () => {
  const strip = await cropped(redFaceClip({ x: "140+120*sin(t/3)", seconds: 50, size: "320x128" }));
  const { entries } = context.runtime.cache.usage();
  await framesIn(strip, { range: { from: 3, to: 4 } });
  expect(context.runtime.cache.usage().entries - entries).toBe(6);

  const split = await framesIn(strip, { splits: [7, 199, 203, 400] });
  const whole = await framesIn(strip);
  expect(split.map((frame, index) => frame.data.equals(whole[index].data))).toEqual(Array(500).fill(true));
  expectWholeFace(whole);
});

test("a render warns, at the operation's place, when there is no face to follow", async () => {
  const { render } = await connect({ env: { REELWRIGHT_MODELS: context.runtime.settings.modelsFolder } });
  const segments = await Promise.all(
    [100, -100].map(async (x) => ({
      source: await redFaceClip({ x, seconds: 1 }),
      operations: [{ op: "face_crop" }],
    })),
  );
  const { warnings } = await render({ segments });
  expect(warnings).toMatchObject([
    { code: "no_face", location: "segments[1].operations[0]", op: "face_crop" },
  ]);
});
