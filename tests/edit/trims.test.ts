import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { countFrom, numberedClip, plainClip } from "../support/media.ts";
import { add, effect, on, projectWith } from "../support/project.ts";
import { BEEPS } from "../support/sound.ts";
import { framesIn, numbersIn, soundIn } from "../support/strips.ts";

const SIZE = "64x36";
const [video, film, blue] = await Promise.all([
  numberedClip({ size: SIZE, seconds: 6, sound: BEEPS }),
  numberedClip({ size: SIZE, seconds: 6, fps: "24000/1001" }),
  plainClip([0, 0, 200], { size: SIZE, seconds: 4 }),
]);

/** One clip of the video's seconds 1 to 3, after some commands. */
async function edited(...commands) {
  const project = await projectWith(video);
  await project.edit(add(project.ids[0], { source_start: 1, duration: 2 }), ...commands);
  return project;
}

const numbersOf = async (project) => numbersIn(await project.strip());
const pixelsOf = async (project) =>
  (await framesIn(await project.strip())).map(({ data }) => data.toString("base64"));

describe("a split changes no frame", () => {
  const moving = [
    { time: 0, position: [0.2, 0.3], scale: 0.3, opacity: 0.4, easing: "ease_in_out" },
    { time: 1.5, position: [0.6, 0.5], scale: 1.2, opacity: 1 },
  ];
  test.each([
    ["a speed ramp", [effect(2, "speed_change", { speed: 0.5, end_speed: 2 })]],
    [
      "a freeze, then a zoom",
      [
        effect(2, "freeze_frame", { timestamp: 0.3, duration: 0.5 }),
        effect(2, "zoom_effect", { zoom_factor: 2, mode: "in" }),
      ],
    ],
    [
      "fades and keyframes",
      [effect(2, "fade_in"), effect(2, "fade_out"), on(2, "set_keyframes", { keyframes: moving })],
    ],
  ])("of a clip with %s", async (_, commands) => {
    const project = await projectWith(blue, film);
    await project.edit(
      add(project.ids[0], { duration: 3 }),
      add(project.ids[1], { track: 2, source_start: 1, duration: 2 }),
      ...commands,
    );
    const before = await pixelsOf(project);
    await project.edit(on(2, "split", { time: 0.57 }), on(3, "split", { time: 1.3 }));
    expect(await pixelsOf(project)).toEqual(before);
  });

  test("nor does an effect that is then added and removed, at any canvas rate", () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom(10, 25, 30, 60),
        fc.integer({ min: 0, max: 40 }),
        fc.integer({ min: 2, max: 8 }),
        async (fps, start, cut) => {
          const project = await projectWith(film);
          await project.edit(
            { type: "set_canvas", fps },
            add(project.ids[0], { source_start: start / 10, duration: 1 }),
          );
          const before = await numbersOf(project);
          await project.edit(
            on(1, "split", { time: cut / 10 }),
            effect(1, "volume_adjust"),
            effect(2, "volume_adjust"),
            on(2, "split", { time: 0.9 }),
            effect(3, "sharpen"),
            on(3, "remove_effect", { effect: "sharpen" }),
          );
          expect(await numbersOf(project)).toEqual(before);
        },
      ),
      { seed: 6, numRuns: 8 },
    ));

  test("nor a sample", async () => {
    const project = await projectWith(film);
    await project.edit(add(project.ids[0], { duration: 2 }), effect(1, "fade_in"));
    const before = await soundIn(await project.strip());
    await project.edit(on(1, "split", { time: 0.5 }));
    const after = await soundIn(await project.strip());
    expect(
      Math.max(
        ...after.between(0.4, 0.6).values.map((value, i) => Math.abs(value - before.values[19200 + i])),
      ),
    ).toBeLessThan(1e-3);
  });
});

describe("trim", () => {
  test("cuts and extends either end, and leaves the other frames where they were", async () => {
    const project = await edited(on(1, "trim", { trim_start: 0.5, trim_end: -1 }));
    expect(await numbersOf(project)).toEqual([...Array(15).fill(0), ...countFrom(45, 75)]);
    await project.edit(on(1, "trim", { trim_start: -1, new_duration: 1.5, ripple: true }));
    expect((await project.view()).clips).toMatchObject([
      { start_time: 0.5, duration: 1.5, source_start: 0.5, source_end: 2 },
    ]);
  });

  test("extends a sped-up clip at its speed, and keeps a window on its frames", async () => {
    const project = await edited(
      effect(1, "color_adjust", { brightness: -1, window: { start: 0.2, stop: 0.4 } }),
      effect(1, "speed_change", { speed: 2 }),
      on(1, "trim", { trim_start: -0.2, trim_end: -0.5, ripple: true }),
    );
    expect(await numbersOf(project)).toEqual(countFrom(18, 51, 2).map((n) => (n >= 36 && n < 42 ? 0 : n)));
  });

  test("says how much the source has left", async () => {
    const project = await edited(effect(1, "speed_change", { speed: 2 }));
    const { errors } = await project.attempt(on(1, "trim", { new_duration: 4 }));
    expect(errors).toMatchObject([{ code: "segment_end_exceeds_source", value: 3, limit: 1.5 }]);
  });

  test("keeps fades on the ends", async () => {
    const project = await projectWith(blue);
    const fade = { duration: 0.2, curve: "linear" };
    await project.edit(add(project.ids[0]), effect(1, "fade_in", fade), effect(1, "fade_out", fade));
    await project.edit(on(1, "trim", { trim_start: 1, new_duration: 1, ripple: true }));
    const strip = await project.strip();
    const blues = (await framesIn(strip)).map((frame) => Math.round(frame.centre[2] / 33.3));
    expect(blues).toEqual([0, 1, 2, 3, 4, 5, ...Array(18).fill(6), 5, 4, 3, 2, 1, 0]);
    const sound = await soundIn(strip);
    expect(sound.between(0.85, 0.95).level / sound.between(0.4, 0.6).level).toBeCloseTo(0.52, 1);
  });
});

describe("effects on a trimmed clip", () => {
  const secondHalf = [
    effect(1, "speed_change", { speed: 2 }),
    on(1, "split", { time: 0.5 }),
    on(1, "delete", { ripple: true }),
  ];

  test("count from the clip as it is seen", async () => {
    const project = await edited(...secondHalf, effect(2, "freeze_frame", { timestamp: 0.1, duration: 0.1 }));
    expect(await numbersOf(project)).toEqual([60, 62, 64, 66, 66, 66, ...countFrom(66, 12, 2)]);
  });

  test("leave it the same part of its source when they are removed", async () => {
    const project = await edited(
      ...secondHalf,
      effect(2, "sharpen"),
      on(2, "remove_effect", { effect: "speed_change" }),
    );
    expect(await numbersOf(project)).toEqual(countFrom(60, 30));
    expect((await project.view()).clips[0].effects).toEqual([{ effect: "sharpen", params: {} }]);
  });
});

test("a J cut brings a clip's sound in before its picture", async () => {
  const project = await projectWith(blue, video);
  await project.edit(
    add(project.ids[0], { duration: 2 }),
    add(project.ids[1], { source_start: 2.5, duration: 1 }),
    on(2, "trim_sound", { lead: 1 }),
    on(1, "trim_sound", { lag: -1 }),
  );
  const strip = await project.strip();
  const sound = await soundIn(strip);
  expect(sound.between(0.5, 0.99).level).toBeCloseTo(0.3, 1);
  expect(
    sound
      .between(1.01, 3)
      .onsets()
      .map((time) => Math.round(time * 100)),
  ).toEqual([49, 149]);
  expect((await numbersIn(strip)).slice(60)).toEqual(countFrom(75, 30));
  expect(strip.heard()).toMatchObject([
    { from: 0, to: 30 },
    { from: 30, to: 90, at: expect.closeTo(1.5) },
  ]);
  expect((await project.attempt(on(2, "trim_sound", { lead: 3 }))).errors).toMatchObject([
    { field: "lead", limit: 2.5 },
  ]);
});
