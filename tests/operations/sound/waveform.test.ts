import { expect, test } from "vitest";
import { connect } from "../../support/client.ts";
import { colourGap, framesOf, make } from "../../support/media.ts";
import { framesIn, stripOf } from "../../support/strips.ts";

/** A tone in its second second only. */
const source = await make("burst.wav", "-f lavfi -i aevalsrc=0.3*sin(2*PI*400*t)*between(t\\,1\\,2):d=3");
const [INK, PAPER] = [
  [250, 200, 40],
  [20, 40, 90],
];
const waveform = { op: "waveform", color: INK };

/** The share of the frame's height that the bar at a share of its width covers. */
function barAt(frame, across) {
  const { width, height } = frame;
  const rows = Array.from({ length: height }, (_, y) => frame.at(Math.floor(across * width), y));
  return rows.filter((pixel) => colourGap(pixel, INK) < 60).length / height;
}

const small = { op: "resize", width: 490, height: 120 };

test("the middle bar is what is heard, and the bars scroll to the left", async () => {
  const frames = await framesIn(await stripOf(source, [small, { ...waveform, background: PAPER }]));
  const bars = (frame) =>
    [0.5 - 8 * (0.8 / 49), 0.5, 0.5 + 8 * (0.8 / 49)].map((x) => barAt(frames[frame], x) > 0.2);
  expect(bars(5)).toEqual([false, false, false]);
  expect(bars(29)).toEqual([false, false, true]);
  expect(bars(31)).toEqual([false, true, true]);
  expect(bars(61)).toEqual([true, false, false]);
  expect(barAt(frames[45], 0.5)).toBeCloseTo(0.4, 1);
  expect(colourGap(frames[45].at(5, 5), PAPER)).toBeLessThan(4);
});

test("its frames do not depend on where a render starts, and muted sound is flat", async () => {
  const mute = { op: "volume_adjust", volume: 0, window: { start: 1.5 } };
  const strip = await stripOf(source, [small, mute, waveform]);
  const whole = await framesIn(strip);
  const split = await framesIn(strip, { splits: [1, 37] });
  expect(split.findIndex((frame, index) => Buffer.compare(frame.data, whole[index].data) !== 0)).toBe(-1);
  expect(barAt(whole[40], 0.5)).toBeGreaterThan(0.3);
  expect(barAt(whole[50], 0.5)).toBeLessThan(0.1);
});

test("it shows on a sound file's own clip, also over a card", async () => {
  const { render } = await connect();
  const { output_path } = await render({
    segments: [{ color: PAPER, duration: 3 }],
    overlays: [{ source, at: 0, operations: [waveform] }],
    output: { width: 480, height: 270, quality: "high" },
  });
  const frame = (await framesOf(output_path))[45];
  expect(barAt(frame, 0.5)).toBeCloseTo(0.4, 1);
  expect(colourGap(frame.at(5, 5), PAPER)).toBeLessThan(4);
});
