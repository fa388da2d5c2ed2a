import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { connect } from "../support/client.ts";
import { countFrom, frameNumbers, framesOf, numberedClip } from "../support/media.ts";
import { framesIn, numbersIn, stripOf } from "../support/strips.ts";

const server = await connect();
const clipAt = (fps, seconds = 1) => numberedClip({ fps, seconds, size: "64x36", sound: null });
const [at24, at30, at60, at5994, at240] = await Promise.all([
  clipAt("24", 2),
  clipAt("30", 2),
  clipAt("60"),
  clipAt("60000/1001"),
  clipAt("240", 0.25),
]);

const speed = (speed, fields) => ({ op: "speed_change", speed, ...fields });
const fps = (fps) => ({ op: "resample_fps", fps });
const tint = { op: "color_adjust", temperature: 0.1, window: { start: 0.3, stop: 0.6 } };

/** A blend of two numbered frames has grey bars. */
const isBlend = (frame) => countFrom(2, 16, 4).some((x) => Math.abs(frame.at(x, 18)[1] - 128) < 100);

describe("a speed change and then a change of rate", () => {
  it.each([
    ["60 fps at 0.4 into 24", { source: at60, operations: [speed(0.4)] }, 24, countFrom(0, 60)],
    ["59.94 fps at 0.4 into 24", { source: at5994, operations: [speed(0.4)] }, 24, countFrom(0, 60)],
    [
      "without blending",
      { source: at60, operations: [speed(0.4, { interpolate: false })] },
      24,
      countFrom(0, 60),
    ],
    [
      "a trim",
      { source: at60, start: 11 / 60, end: 41 / 60, operations: [speed(0.4)] },
      24,
      countFrom(11, 30),
    ],
    [
      "effects between",
      {
        source: at60,
        operations: [speed(0.4), tint, { op: "crop", width: 1, height: 0.5 }, { op: "sharpen" }],
      },
      24,
      countFrom(0, 60),
    ],
    ["240 fps at an eighth into 30", { source: at240, operations: [speed(0.125)] }, 30, countFrom(0, 60)],
    ["60 fps at 2 into 24", { source: at60, operations: [speed(2)] }, 24, countFrom(0, 12, 5)],
    ["30 fps at 2 into 60", { source: at30, operations: [speed(2), tint] }, 60, countFrom(0, 60)],
    ["24 fps at 2.5 into 60", { source: at24, end: 40 / 24, operations: [speed(2.5)] }, 60, countFrom(0, 40)],
  ])("shows the source's own frames: %s", async (_, segment, fps, numbers) => {
    const { output_path } = await server.render({ segments: [segment], output: { fps } });
    expect(await frameNumbers(output_path)).toEqual(numbers);
    expect(
      (await framesOf(output_path)).filter((frame) => frame.height === 36 && isBlend(frame)),
    ).toHaveLength(0);
  });

  it("slows the whole programme from its sources' frames", async () => {
    const { output_path } = await server.render({
      segments: [
        { source: at60, start: 0.5 },
        { source: at60, end: 0.5 },
      ],
      post_operations: [speed(0.4)],
      output: { fps: 24 },
    });
    expect(await frameNumbers(output_path)).toEqual([...countFrom(30, 30), ...countFrom(0, 30)]);
  });

  it("follows a ramp without repeating a frame", async () => {
    const numbers = await numbersIn(await stripOf(at60, [speed(0.4, { end_speed: 0.8 }), fps(24)]));
    const exact = countFrom(0, 40).map((frame) => frame + frame ** 2 / 80);
    expect(numbers).toHaveLength(40);
    for (const [frame, number] of numbers.entries())
      expect(Math.abs(number - exact[frame])).toBeLessThan(0.51);
  });

  it("still blends where the source has too few frames", async () => {
    const frames = await framesIn(await stripOf(at60, [speed(0.2), fps(24)]), { range: { from: 0, to: 8 } });
    expect(frames.map(isBlend)).toEqual(countFrom(0, 8).map((frame) => frame % 2 === 1));
  });

  it("does not bring back frames that resample_fps dropped", async () => {
    const numbers = await numbersIn(await stripOf(at60, [fps(12), speed(0.5, { interpolate: false })]));
    expect(numbers).toEqual(countFrom(0, 12, 5).flatMap((number) => [number, number]));
  });
});

it("gives the same frames for any chain of retimings, however it is split", async () => {
  const tenths = (low, high) => fc.integer({ min: low * 10, max: high * 10 }).map((count) => count / 10);
  const step = fc.oneof(
    fc.record({ op: fc.constant("speed_change"), speed: tenths(0.4, 2.5), interpolate: fc.boolean() }),
    fc.tuple(tenths(0.4, 2), tenths(0.4, 2)).map(([first, last]) => speed(first, { end_speed: last })),
    fc.constant({ op: "freeze_frame", timestamp: 0, duration: 0.1 }),
    fc.constant({ op: "mirror_flip", mode: "horizontal", window: { start: 0, stop: 0.1 } }),
  );
  const holds = async (first, steps, rate, share) => {
    const strip = await stripOf(at30, [speed(first), ...steps, fps(rate)]);
    const whole = await framesIn(strip);
    const split = await framesIn(strip, { splits: [Math.round(share * strip.frames)] });
    expect([whole.length, split.length]).toEqual([strip.frames, strip.frames]);
    expect(whole.filter((frame, index) => !frame.data.equals(split[index].data))).toHaveLength(0);
  };
  const steps = fc.array(step, { minLength: 1, maxLength: 2 });
  await fc.assert(
    fc.asyncProperty(tenths(0.5, 3), steps, fc.constantFrom(12, 25, 60), tenths(0.1, 0.9), holds),
    {
      seed: Number(process.env.SEED ?? 3),
      numRuns: Number(process.env.RUNS ?? 10),
      endOnFailure: true,
    },
  );
});
