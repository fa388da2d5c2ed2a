import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { clearPositions } from "../../../src/operations/text/subtitles/clearance.ts";
import { scratchFolder } from "../../support/folders.ts";
import { testRuntime } from "../../support/runtime.ts";
import { framesIn } from "../../support/strips.ts";
import { FACE_SIDE, redFaceClip, redFaceRuntime } from "../tracking/red-faces.ts";
import { differing, inkIn } from "./ink.ts";
import { applied, frameOf, said } from "./rig.ts";

const BLUE_BOX = { op: "add_subtitles", background_color: [0, 0, 255], max_words_per_cue: 2, font_size: 14 };
const boxIn = (frame) => inkIn(frame, ([red, , blue]) => blue - red > 120);
function middleOf(frame) {
  const { top, bottom } = boxIn(frame);
  return (top + bottom) / 2 / frame.height;
}
const talk = (seconds) => said(" and so".repeat(seconds), 0.5);

const subtitled = async (clip, fields = {}, { runtime = redFaceRuntime(), seconds = 4, before } = {}) =>
  (await applied(runtime, clip, { ...BLUE_BOX, ...fields }, { words: talk(seconds), before })).strip;
const lookups = (runtime) => runtime.cache.usage().entries;

const speaker = (face) => redFaceClip({ ...face, sound: true });
const LOW = { x: 144, y: 134 };

describe("subtitles and faces", () => {
  it("lie low while no face is there", async () => {
    expect(middleOf(await frameOf(await subtitled(speaker({ x: 144, y: 40 })), 5))).toBeCloseTo(0.82, 1);
  });

  it.each([
    ["16:9", { ...LOW }],
    ["9:16", { x: 74, y: 212, size: "180x320" }],
  ])("keep off a face in %s, and stay put while it bobs", async (_, face) => {
    const strip = await subtitled(speaker({ ...face, y: `${face.y}+6*sin(5*t)` }));
    const frames = await framesIn(strip, { range: { from: 2, to: 40 } });
    const { top, bottom, count } = boxIn(frames[0]);
    expect(count).toBeGreaterThan(300);
    expect(bottom <= face.y - 6 || top >= face.y + FACE_SIDE + 6).toBe(true);
    expect(new Set(frames.map(middleOf)).size).toBe(1);
  });

  it("see the face where a crop has put it", async () => {
    const clip = speaker({ ...LOW, size: "320x320" });
    const before = [{ op: "crop", mode: "custom", width: 320, height: 180 }];
    expect(middleOf(await frameOf(await subtitled(clip), 5))).toBeCloseTo(0.82, 1);
    expect(middleOf(await frameOf(await subtitled(clip, {}, { before }), 5))).toBeLessThan(0.3);
  });

  it.each([{ region: "bottom" }, { position: [0.5, 0.82] }])(
    "obey %o, and look at nothing",
    async (fields) => {
      const runtime = redFaceRuntime();
      expect(middleOf(await frameOf(await subtitled(speaker(LOW), fields, { runtime }), 5))).toBeCloseTo(
        0.82,
        1,
      );
      expect(lookups(runtime)).toBe(0);
    },
  );

  it("still show when the face model cannot be had", async () => {
    const runtime = testRuntime({ REELWRIGHT_MODELS: scratchFolder() });
    expect(middleOf(await frameOf(await subtitled(speaker(LOW), {}, { runtime }), 5))).toBeCloseTo(0.82, 1);
  });

  it("look at no frame to validate and at few to preview, and are the same however a render is split", async () => {
    const runtime = redFaceRuntime();
    const clip = speaker({ x: 144, y: "if(lt(t,26),134,8)", seconds: 44 });
    const strip = await subtitled(clip, {}, { runtime, seconds: 44 });
    strip.stretches();
    expect(lookups(runtime)).toBe(0);
    await frameOf(strip, 5);
    expect(lookups(runtime)).toBeLessThan(10);

    const frames = await framesIn(strip);
    const heights = frames.filter((_, n) => n % 10 === 5).map(middleOf);
    expect([heights[0] < 0.3, heights.at(-1) > 0.8]).toEqual([true, true]);
    expect(heights.filter((height, n) => n > 0 && height !== heights[n - 1]).length).toBeLessThanOrEqual(2);
    const fresh = await subtitled(clip, {}, { seconds: 44 });
    const late = await framesIn(fresh, { range: { from: 255, to: 410 }, splits: [281, 403] });
    expect(differing(late, frames.slice(255, 410))).toEqual([]);
  });

  it("share one look among short clips of a take", async () => {
    const runtime = redFaceRuntime();
    const clip = speaker({ ...LOW, keyframes: 100 });
    const counts = new Set();
    for (const from of [5, 17, 30]) {
      const { strip } = await applied(runtime, clip, BLUE_BOX, { words: talk(4), from });
      expect(middleOf(await frameOf(strip, 3))).toBeLessThan(0.3);
      counts.add(lookups(runtime));
    }
    expect(counts.size).toBe(1);
  });
});

it("cues stay in one place while a head wanders, if one place is clear of it throughout", () => {
  const boxes = [800, 900, 100].map((y) => [{ x: 200, y, width: 600, height: 80 }]);
  const cue = fc.record({
    seconds: fc.double({ min: 0.3, max: 1, noNaN: true }),
    y: fc.integer({ min: 350, max: 750 }),
  });
  const property = fc.property(fc.array(cue, { minLength: 1, maxLength: 15 }), (cues) => {
    const candidates = cues.map(({ seconds, y }) => ({
      seconds,
      boxes,
      sightings: [[{ x: 400, y, width: 200, height: 250 }]],
      followsCut: false,
    }));
    expect(new Set(clearPositions(candidates)).size).toBe(1);
  });
  fc.assert(property, { seed: 14 });
});
