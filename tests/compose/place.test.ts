import { describe, expect, it } from "vitest";
import { withLevel } from "../../src/compose/levels.ts";
import { place } from "../../src/compose/place.ts";
import { H264, make, numberedClip } from "../support/media.ts";
import { framesIn, stripOf } from "../support/strips.ts";

const keyframes = (...pairs) => pairs.map(([frame, value]) => ({ frame, value, easing: "linear" }));

describe("scale keyframes above 1", async () => {
  const detailed = await make("fine.mp4", "-f lavfi -i color=gray:s=256x144:r=30:d=0.5,noise=c0s=90", H264);
  const strip = await stripOf(detailed);
  const canvas = { size: { width: 128, height: 72 }, rate: strip.rate };
  const placed = (curves) =>
    place(
      { start: 0, frames: 15, fit: "contain", volume: 1, curves },
      { strip, origin: 0, hasPicture: true },
      canvas,
      true,
    );

  it.each([
    [0.5, 64],
    [0.75, 32],
    [0, 128],
  ])("show the source's own pixels, with the centre at x = %s", async (x, left) => {
    const [frame] = await framesIn(placed({ scale: keyframes([0, 2]), x: keyframes([0, x]) }));
    const crop = { op: "crop", mode: "custom", width: 128, height: 72, x: left, y: 36 };
    const [wanted] = await framesIn(await stripOf(detailed, [crop]));
    expect(frame.distance(wanted)).toBeLessThan(0.1);
  });

  it("give the same frames however a move is split, even off the canvas", async () => {
    const moving = placed({ scale: keyframes([0, 0.8], [14, 3]), x: keyframes([0, 0.2], [9, 0.6], [10, 9]) });
    const [whole, split] = [await framesIn(moving), await framesIn(moving, { splits: [4, 7, 12] })];
    expect(whole.map((frame, index) => frame.distance(split[index]))).toEqual(new Array(15).fill(0));
    expect(whole.map(({ mean }) => mean > 1)).toEqual(whole.map((_, index) => index < 10));
  });
});

it("marks sound as muted where volume keyframes hold it at 0", async () => {
  const strip = await stripOf(await numberedClip({ seconds: 3, size: "32x18" }));
  const volume = keyframes([10, 0], [20, 1], [30, 0], [40, 0], [50, 1], [55, 0], [60, 1], [70, 0]);
  const heard = withLevel(strip, {
    start: 0,
    frames: 90,
    fit: "contain",
    volume: 1,
    curves: { volume },
  }).heard();
  expect(heard.filter(({ muted }) => muted).map(({ from, to }) => [from, to])).toEqual([
    [0, 10],
    [30, 40],
    [70, 90],
  ]);
  for (const { from, at } of heard) expect(at).toBeCloseTo(from / 30);
});
