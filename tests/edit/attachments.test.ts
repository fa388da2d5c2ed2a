import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { countFrom, make, numberedClip } from "../support/media.ts";
import { add, effect, on, projectWith } from "../support/project.ts";
import { numbersIn } from "../support/strips.ts";

const [video, pal, logo] = await Promise.all([
  numberedClip({ size: "64x36", seconds: 12 }),
  numberedClip({ size: "64x36", seconds: 12, fps: "25", first: 1000 }),
  make("logo.png", "-f lavfi -i color=black@0:s=64x36,format=rgba -frames:v 1"),
]);

/** Three clips of a second each on track 1, from 1, 4 and 7 s of the source. */
async function threeClips(second = 0) {
  const project = await projectWith(video, pal, logo);
  await project.edit(
    ...[1, 4, 7].map((start, n) =>
      add(project.ids[n === 1 ? second : 0], { source_start: start, duration: 1 }),
    ),
  );
  return project;
}

const caption = (text, start_time, duration) => ({ type: "add_caption", text, start_time, duration });
const captionsOf = async (project) =>
  (await project.view()).captions.map(
    ({ text, start_time, duration }) => `${text} ${start_time}+${duration}`,
  );

/** Turning a numbered frame over reverses its number's bits, so a covered frame still tells which it is. */
const cover = (start, stop) => ({
  type: "add_effect",
  effect: "mirror_flip",
  params: { mode: "horizontal", window: { start, stop } },
});

/** The numbers of the frames that are shown covered, and of those that are shown bare. */
async function shown(project) {
  const reversed = (number) =>
    Number.parseInt([...number.toString(2).padStart(16, "0")].reverse().join(""), 2);
  const strip = await project.strip();
  const numbers = await numbersIn(strip);
  const plain = strip.seen();
  const played = (frame) => {
    const { at, from, speed, source } =
      plain.findLast((passage) => passage.from <= frame + 0.5 && passage.to > frame + 0.5) ?? {};
    return (
      source &&
      (at + (frame - from) * speed) * (source.path === pal ? 25 : 30) + (source.path === pal ? 1000 : 0)
    );
  };
  const result = { covered: [], bare: [] };
  numbers.forEach((number, frame) => {
    if (played(frame) === undefined) return;
    if (Math.abs(number - played(frame)) < 3) result.bare.push(number);
    else result.covered.push(reversed(number));
  });
  return result;
}

describe("a caption", () => {
  test("goes with its clip, and is listed", async () => {
    const project = await threeClips();
    await project.edit(caption("Two", 1.2, 0.6), caption("Three", 2.2, 0.6));
    expect((await project.edit(on(2, "delete", { all_tracks: true }))).removed).toEqual([
      "clip_002",
      "caption_001",
    ]);
    expect(await captionsOf(project)).toEqual(["Three 1.2+0.6"]);
  });

  test("follows a ripple, a swap, a move and an insert, and keeps its place in a slip", async () => {
    const project = await threeClips();
    await project.edit(
      add(project.ids[2], { track: 2, start_time: 0, duration: 3 }),
      caption("Three", 2.2, 0.6),
    );
    await project.edit(on(1, "trim", { trim_start: 0.5, ripple: true }));
    expect(await captionsOf(project)).toEqual(["Three 1.7+0.6"]);
    await project.edit(on(3, "swap", { with: "clip_001" }));
    expect(await captionsOf(project)).toEqual(["Three 0.2+0.6"]);
    await project.edit(on(3, "move", { start_time: 4 }), on(3, "slip", { by: 2 }));
    expect(await captionsOf(project)).toEqual(["Three 4.2+0.6"]);
    await project.edit({ type: "add_clip", color: "red", duration: 1, start_time: 4.1, insert: true });
    expect(await captionsOf(project)).toEqual(["Three 5.2+0.6"]);
  });

  test("over the whole film stays over the whole film", async () => {
    const project = await threeClips();
    await project.edit(caption("Draft", 0, 3), on(1, "swap", { with: "clip_003" }));
    expect(await captionsOf(project)).toEqual(["Draft 0+3"]);
    await project.edit(add(project.ids[0], { duration: 2, start_time: 1.5, insert: true }));
    expect(await captionsOf(project)).toEqual(["Draft 0+5"]);
  });

  test("and a marker follow the programme's own changes of time", async () => {
    const project = await threeClips();
    await project.edit(caption("Three", 2, 1), { type: "add_marker", time: 2, title: "Last" });
    await project.edit({ type: "add_effect", effect: "speed_change", params: { speed: 0.5 } });
    expect(await captionsOf(project)).toEqual(["Three 4+2"]);
    await project.edit(on(1, "delete", { ripple: true }), on(3, "trim", { trim_start: 0.5, ripple: true }));
    expect(await captionsOf(project)).toEqual(["Three 2+1"]);
    expect((await project.view()).markers).toEqual([{ id: "marker_001", time: 2, title: "Last" }]);
  });

  test("is changed where it now lies", async () => {
    const project = await threeClips();
    await project.edit(caption("Three", 2.2, 0.6));
    const change = { type: "set_caption", id: "caption_001", text: "Drei", font_size: 12 };
    const reply = await project.edit(
      on(1, "delete", { ripple: true }),
      change,
      on(2, "delete", { ripple: true }),
    );
    expect(reply.captions).toMatchObject([{ text: "Drei", start_time: 0.2, duration: 0.6, font_size: 12 }]);
  });
});

describe("a window", () => {
  test("on the programme stays on its frames through a ripple, and parts with its clips", async () => {
    const project = await threeClips();
    await project.edit(cover(1.5, 2.5));
    const frames = [...countFrom(135, 15), ...countFrom(210, 15)];
    await project.edit(on(1, "trim", { trim_start: 0.5, all_tracks: true }));
    expect((await shown(project)).covered).toEqual(frames);
    const { effects } = await project.edit(on(3, "move", { start_time: 3 }));
    expect(effects.map(({ params }) => params.window)).toEqual([
      { start: 1, stop: 1.5 },
      { start: 3, stop: 3.5 },
    ]);
    expect((await shown(project)).covered).toEqual(frames);
  });

  test("covers its frames again when a later batch brings them back, and goes with the last of its clips", async () => {
    const project = await threeClips();
    await project.edit(cover(1, 1.5));
    await project.edit(on(2, "trim", { trim_start: 0.6 }));
    expect((await shown(project)).covered).toEqual([]);
    await project.edit(on(2, "trim", { trim_start: -0.6 }));
    expect((await shown(project)).covered).toEqual(countFrom(120, 15));
    expect((await project.edit(on(2, "delete"))).removed).toEqual(["clip_002", "effect_001"]);
  });

  test("on a clip is shown as it now lies, and can be given back or changed as shown", async () => {
    const project = await threeClips();
    const flip = { mode: "horizontal", window: { start: 0.4, stop: 0.8 } };
    await project.edit(effect(1, "mirror_flip", flip), on(1, "trim", { trim_start: 0.2 }));
    const [{ params }] = (await project.view()).clips[0].effects;
    expect(params.window).toEqual({ start: 0.2, stop: 0.6 });
    await project.edit(
      on(1, "remove_effect", { index: 0 }),
      effect(1, "mirror_flip", params),
      on(1, "trim", { trim_start: 0.1 }),
    );
    expect((await shown(project)).covered).toEqual(countFrom(42, 12));
    await project.edit(on(1, "set_effect", { index: 0, params: { window: { start: 0, stop: 0.1 } } }));
    expect((await shown(project)).covered).toEqual(countFrom(39, 3));
  });

  test("on a clip stays on its frames when an earlier change of speed is changed or removed", async () => {
    const project = await projectWith(video);
    await project.edit(
      add(project.ids[0], { duration: 2 }),
      effect(1, "speed_change", { speed: 2 }),
      effect(1, "mirror_flip", { mode: "horizontal", window: { start: 0.5, stop: 0.7 } }),
    );
    await project.edit(on(1, "set_effect", { effect: "speed_change", speed: 0.5, interpolate: false }));
    expect([...new Set((await shown(project)).covered)]).toEqual(countFrom(30, 12));
    await project.edit(on(1, "remove_effect", { effect: "speed_change" }));
    expect((await shown(project)).covered).toEqual(countFrom(30, 12));
  });
});

test("a transition that goes unasked is listed", async () => {
  const project = await threeClips();
  await project.edit(on(2, "add_transition", { duration: 0.2 }), on(3, "add_transition", { duration: 0.2 }));
  const { removed } = await project.edit(on(2, "move", { track: 2 }));
  expect(removed).toEqual(["transition into clip_002", "transition into clip_003"]);
});

describe("any sequence of batches", () => {
  const tenths = (min, max) => fc.integer({ min, max }).map((value) => value / 10);
  const clip_id = fc.constantFrom("clip_001", "clip_002", "clip_003", "clip_004");
  const ripple = fc.boolean();
  const of = (type, fields) => fc.record({ type: fc.constant(type), ...fields });
  const speed = fc.constantFrom(0.5, 1.5, 2).map((speed) => ({ speed, interpolate: false }));
  const command = fc.oneof(
    of("trim", {
      clip_id,
      trim_start: tenths(-6, 6),
      trim_end: tenths(-6, 6),
      all_tracks: fc.constant(true),
    }),
    of("trim", { clip_id, trim_start: tenths(0, 6), ripple }),
    of("split", { clip_id, time: tenths(1, 29) }),
    of("move", { clip_id, track: fc.integer({ min: 1, max: 2 }), start_time: tenths(0, 50) }),
    of("swap", { clip_id, with: clip_id }),
    of("slip", { clip_id, by: tenths(-8, 8) }),
    of("delete", { clip_id, ripple }),
    of("add_clip", {
      color: fc.constant("black"),
      duration: tenths(2, 6),
      start_time: tenths(0, 30),
      insert: fc.constant(true),
    }),
    of("add_effect", {
      clip_id,
      effect: fc.constant("speed_change"),
      params: speed,
      ripple: fc.constant(true),
    }),
    of("remove_effect", { clip_id, index: fc.constant(0), ripple: fc.constant(true) }),
    of("set_canvas", { fps: fc.constantFrom(24, 25, 50) }),
  );
  const batches = fc.array(fc.array(command, { minLength: 1, maxLength: 2 }), { minLength: 2, maxLength: 5 });

  test("keeps each covered frame covered, and is undone and redone exactly", async () => {
    let accepted = 0;
    const property = fc.asyncProperty(batches, fc.constantFrom(0, 1), async (sequence, second) => {
      const project = await threeClips(second);
      await project.edit(cover(0.7, 2.2), { type: "add_marker", time: 2, title: "Last" });
      const secret = new Set((await shown(project)).covered);
      const states = [project.stored()];
      for (const batch of sequence) if ((await project.attempt(...batch)).ok) states.push(project.stored());
      const steps = states.length - 1;
      accepted += steps;
      if (steps === 0) return;
      if (states.at(-1).tracks.some(({ clips }) => clips.length > 0))
        expect((await shown(project)).bare.filter((number) => secret.has(number))).toEqual([]);
      for (const state of states.toReversed().slice(1)) {
        await project.edit({ type: "undo" });
        expect(project.stored()).toEqual(state);
      }
      await project.edit({ type: "redo", steps });
      expect(project.stored()).toEqual(states.at(-1));
    });
    await fc.assert(property, {
      seed: Number(process.env.SEED ?? 3),
      numRuns: Number(process.env.RUNS ?? 30),
    });
    expect(accepted).toBeGreaterThan(40);
  });
});
