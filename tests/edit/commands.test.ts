import { rmSync } from "node:fs";
import { relative } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { unwatched } from "../../src/core/task.ts";
import { createContext } from "../../src/project/context.ts";
import { performEdit } from "../../src/tools/perform-edit.ts";
import { proposeEdit } from "../../src/tools/propose-edit.ts";
import { countFrom, make, numberedClip } from "../support/media.ts";
import { add, effect, on, projectWith } from "../support/project.ts";
import { numbersIn } from "../support/strips.ts";

const [video, pal, photo, tone] = await Promise.all([
  numberedClip({ size: "64x36" }),
  numberedClip({ size: "96x54", fps: "25" }),
  make("photo.png", "-f lavfi -i color=red:s=50x40 -frames:v 1"),
  make("tone.wav", "-f lavfi -i sine=d=3"),
]);

/** Three clips of a second each on track 1. */
async function threeClips() {
  const project = await projectWith(video, pal, photo, tone);
  await project.edit(
    ...[0, 1, 2].map((second) => add(project.ids[0], { source_start: second, duration: 1 })),
  );
  return project;
}

async function layoutOf(project) {
  const { clips } = await project.view();
  return clips.map(
    ({ id, track, start_time, duration }) => `${Number(id.slice(5))} on ${track}: ${start_time}+${duration}`,
  );
}

describe("arranging", () => {
  test("an overlap is refused with its index and both clips", async () => {
    const project = await threeClips();
    expect(await project.attempt(on(3, "delete"), on(1, "move", { start_time: 1.5 }))).toMatchObject({
      ok: false,
      failed_index: 1,
      errors: [
        {
          code: "clip_overlap",
          location: "operations[1]",
          detail: { clips: ["clip_002", "clip_001"], start: 1.5, end: 2 },
        },
      ],
    });
  });

  test("ripple moves one track, or all with the captions", async () => {
    const project = await threeClips();
    const caption = { type: "add_caption", text: "Hi", start_time: 2, duration: 1 };
    await project.edit(add(project.ids[2], { track: 2, start_time: 2, duration: 1 }), caption);
    await project.edit(on(1, "trim", { new_duration: 0.5, ripple: true }));
    expect(await layoutOf(project)).toEqual([
      "1 on 1: 0+0.5",
      "2 on 1: 0.5+1",
      "3 on 1: 1.5+1",
      "4 on 2: 2+1",
    ]);
    const reply = await project.edit(on(2, "delete", { all_tracks: true }));
    expect(reply).toMatchObject({ removed: ["clip_002"], captions: [{ start_time: 1 }] });
    await project.edit(add(project.ids[0], { start_time: 0, duration: 0.2, ripple: true }));
    expect(await layoutOf(project)).toEqual([
      "5 on 1: 0+0.2",
      "1 on 1: 0.2+0.5",
      "3 on 1: 0.7+1",
      "4 on 2: 1+1",
    ]);
  });

  test("a transition overlaps its clips, follows a ripple, and goes with either clip", async () => {
    const project = await threeClips();
    await project.edit(
      on(2, "add_transition", { duration: 0.4 }),
      on(3, "add_transition", { duration: 0.2 }),
    );
    await project.edit(on(1, "trim", { new_duration: 0.8, ripple: true }));
    expect(await layoutOf(project)).toEqual(["1 on 1: 0+0.8", "2 on 1: 0.4+1", "3 on 1: 1.2+1"]);
    expect((await project.attempt(on(2, "split", { time: 0.6 }))).errors[0].detail).toEqual({
      start: 0.8,
      end: 1.2,
    });
    expect((await project.attempt(on(2, "add_transition", { duration: 0.8 }))).errors[0].code).toBe(
      "transition_too_long",
    );
    await project.edit(on(2, "delete", { ripple: true }));
    expect(await numbersIn(await project.strip())).toEqual([...countFrom(0, 24), ...countFrom(60, 30)]);
  });

  test("the first video decides the canvas, and earlier clips keep their times", async () => {
    const project = await projectWith(tone, photo, pal, video);
    const [sound, still, first, second] = project.ids;
    const early = await project.edit(add(sound, { track: 2, start_time: 1 }), add(still, { duration: 2 }));
    expect(early.canvas).toMatchObject({ width: 50, height: 40, fps: 30 });
    const late = await project.edit(
      add(first, { duration: 1 }),
      add(second, { start_time: 3.2, duration: 0.4 }),
    );
    expect(late.canvas).toMatchObject({ width: 96, height: 54, fps: 25 });
    expect(await layoutOf(project)).toEqual(["2 on 1: 0+2", "1 on 2: 1+3", "3 on 1: 2+1", "4 on 1: 3.2+0.4"]);
    expect((await project.view()).gaps).toEqual([
      { start: 3, end: 3.2 },
      { start: 3.6, end: 4 },
    ]);
  });

  test("clips whose times meet between frames leave no gap and repeat no frame", async () => {
    const project = await projectWith(video);
    await project.edit(
      ...[0, 1, 2].map((n) =>
        add(project.ids[0], { start_time: n * 0.11, duration: 0.11, source_start: 1 + n }),
      ),
    );
    expect(await numbersIn(await project.strip())).toEqual([30, 31, 32, 60, 61, 62, 63, 90, 91, 92]);
  });

  test("a scene becomes a clip, and its file an asset", async () => {
    const project = await projectWith();
    const source = await createContext(project.session, unwatched()).media.open(video);
    const shots = [0, 45].map((from) => ({ from, to: from + 45, keyframe: from }));
    const store = project.session.project;
    store.shots.save(source.fingerprint, source.rate, shots);
    store.workingSet.add(store.assets.saveAnalysed(source));
    const scene = (scene_id) => project.attempt({ type: "add_clip", scene_id });
    expect((await scene("numbered#2")).errors).toMatchObject([{ code: "unknown_scene_ids" }]);
    await scene("numbered#1");
    expect(await numbersIn(await project.strip())).toEqual(countFrom(45, 45));
  });

  test("an effect whose file has gone stops a render, and can be removed", async () => {
    const project = await threeClips();
    const logo = await make("logo.png", "-f lavfi -i color=blue:s=8x8 -frames:v 1");
    await project.edit(effect(1, "image_overlay", { source: relative(process.cwd(), logo) }));
    expect((await project.view()).clips[0].effects[0].params).toEqual({ source: logo });
    rmSync(logo);
    await expect(project.strip()).rejects.toThrow("clip_001.operations[0]");
    await project.edit(on(1, "remove_effect", { effect: "image_overlay" }));
    expect((await project.strip()).frames).toBe(90);
  });

  test("values are read as clients send them, and mistakes name their fix", async () => {
    const project = await threeClips();
    const sent = JSON.stringify([
      on(1, "trim", { new_duration: "0.5s", ripple: "true", trim_end: null }),
      effect(1, "fade_in", '{"duration":"0.2"}'),
    ]);
    expect(await performEdit({ operations: sent }, project)).toMatchObject({
      ok: true,
      duration: 2.5,
    });
    const messageFor = async (command) => (await project.attempt(command)).errors[0].message;
    expect(await messageFor({ type: "spilt" })).toContain('"split"');
    expect(await messageFor(effect(1, "vignete"))).toContain('"vignette"');
    expect(await messageFor(effect(1, "vignette", { strenght: 1 }))).toContain('"strength"');
    expect(await messageFor(add(project.ids[0], { duration: 9 }))).toContain("lasts 4 s");
  });
});

describe("any batch", () => {
  const seconds = fc.integer({ min: 0, max: 30 }).map((tenths) => tenths / 10);
  const change = fc.integer({ min: -8, max: 8 }).map((tenths) => tenths / 10);
  const ripple = fc.boolean();
  const commandsFor = (ids) => {
    const clip_id = fc.constantFrom("clip_001", "clip_002", "clip_003", "clip_004");
    const track = fc.integer({ min: 1, max: 3 });
    const of = (type, fields) => fc.record({ type: fc.constant(type), ...fields });
    const params = fc.constantFrom({ speed: 0.5 }, { speed: 3 });
    return fc.oneof(
      of("add_clip", { asset_id: fc.constantFrom(...ids), track, start_time: seconds, ripple }),
      of("trim", { clip_id, trim_start: change, trim_end: change, ripple }),
      of("split", { clip_id, time: seconds }),
      of("move", { clip_id, track, start_time: seconds }),
      of("delete", { clip_id, all_tracks: ripple }),
      of("add_effect", { clip_id, effect: fc.constant("speed_change"), params, ripple }),
      of("remove_effect", { clip_id, index: fc.constant(0), ripple }),
      of("add_transition", { clip_id }),
      of("trim_sound", { clip_id, lead: change }),
      of("set_canvas", { fps: fc.constantFrom(24, 29.97, 50) }),
      of("add_caption", { text: fc.constant("Hi"), start_time: seconds, duration: seconds }),
      of("load_plan", { plan: fc.constant({ segments: [{ source: pal }, { source: video }] }) }),
    );
  };

  test("either fails and changes nothing, or leaves a playable timeline that undo takes back exactly", async () => {
    const project = await threeClips();
    const { session, stored } = project;
    const revision = () => session.project.history.revision();
    const outcomes = { true: 0, false: 0 };
    const property = fc.asyncProperty(
      fc.array(commandsFor(project.ids), { minLength: 1, maxLength: 4 }),
      async (operations) => {
        const [before, base] = [stored(), revision()];
        const proposal = await proposeEdit({ operations }, project);
        const reply = await project.attempt(...operations);
        expect({ ...reply, revision: base }).toEqual(proposal);
        outcomes[reply.ok]++;
        if (reply.ok) {
          const { tracks, canvas } = stored();
          if (tracks.some(({ clips }) => clips.length > 0))
            expect((await project.strip()).frames).toBe(
              Math.round((reply.duration * canvas.rate.num) / canvas.rate.den),
            );
          session.project.history.step("undo");
        }
        expect(stored()).toEqual(before);
        expect(revision()).toBe(base + (reply.ok ? 2 : 0));
      },
    );
    await fc.assert(property, { seed: 6, numRuns: 200 });
    expect(Math.min(outcomes.true, outcomes.false)).toBeGreaterThan(30);
  });

  test("imports a plan's files only if it is committed", async () => {
    const project = await projectWith();
    const load = { type: "load_plan", plan: { segments: [{ source: video }] } };
    await proposeEdit({ operations: [load] }, project);
    await project.attempt(load, on(9, "delete"));
    expect(project.session.project.assets.paths()).toEqual([]);
    await project.edit(load);
    expect(project.session.project.assets.paths()).toEqual([video]);
  });
});

test("a thousand clips come in pages", async () => {
  const project = await projectWith(video);
  await project.edit(
    ...countFrom(0, 1000).map((n) => add(project.ids[0], { source_start: n % 3, duration: 1 })),
  );
  const ids = [];
  for (let cursor = 0; cursor !== null; ) {
    const page = await project.view(cursor);
    expect(JSON.stringify(page).length).toBeLessThan(40_000);
    ids.push(...page.clips.map(({ id }) => id));
    cursor = page.next_cursor;
  }
  expect([ids.length, new Set(ids).size]).toEqual([1000, 1000]);
});

test("as many captions as are allowed can be rendered", async () => {
  const project = await projectWith(photo);
  const caption = (n) => ({ type: "add_caption", text: "Hi", start_time: n, duration: 1 });
  await project.edit(add(project.ids[0], { duration: 1000 }), ...countFrom(0, 1000).map(caption));
  expect((await project.strip()).stretches()).toHaveLength(1000);
  expect((await project.attempt(caption(0))).errors).toMatchObject([{ code: "limit_exceeded", limit: 1000 }]);
});

describe("params as they are typed", () => {
  test("are stored whole, with what they imply", async () => {
    const project = await threeClips();
    const params = { position: "top left", fontSize: "12px", "Text Color": "yellow" };
    await project.edit(
      { type: "add_caption", text: "A", start_time: 0, duration: 1, params },
      effect(1, "Text_Overlay", { text: "B", ...params }),
      { type: "add_effect", effect: "text_overlay", params: { text: "C", ...params } },
    );
    const { captions, clips, effects } = await project.view();
    const look = { position: [0.05, 0.05], anchor: "top_left", font_size: 12, text_color: [255, 255, 0] };
    for (const stored of [captions[0], clips[0].effects[0].params, effects[0].params])
      expect(stored).toMatchObject(look);
  });

  test("replace the stored ones, and null unsets only what cannot be null", async () => {
    const project = await threeClips();
    const params = { position: "top left", font_size: 12, max_width: 0.9 };
    const changes = { position: "bottom right", fontSize: 10, maxWidth: null, background_color: null };
    await project.edit(
      { type: "add_caption", text: "A", start_time: 0, duration: 1, params },
      effect(1, "text_overlay", { text: "B", ...params }),
      { type: "add_effect", effect: "text_overlay", params: { text: "C", ...params } },
      { type: "set_caption", id: "caption_001", startTime: 0.5, ...changes },
      on(1, "set_effect", { index: 0, params: changes }),
      { type: "set_effect", id: "effect_001", params: changes },
    );
    const { captions, clips, effects } = await project.view();
    expect(captions[0].start_time).toBe(0.5);
    for (const stored of [captions[0], clips[0].effects[0].params, effects[0].params]) {
      expect(stored).toMatchObject({ anchor: "bottom_right", font_size: 10, background_color: null });
      expect(stored).not.toHaveProperty("max_width");
    }
  });
});
