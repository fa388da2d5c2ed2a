import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { codesOf, connect } from "../support/client.ts";
import { ROOT } from "../support/folders.ts";
import {
  BLUE,
  colourGap,
  countFrom,
  frameNumbers,
  framesOf,
  H264,
  make,
  numberedClip,
  plainClip,
  RED,
} from "../support/media.ts";
import { add, effect, exported, on } from "../support/project.ts";
import { soundOf } from "../support/sound.ts";

const SPEECH = join(ROOT, "fixtures/speech.opus");
const small = (fields) => numberedClip({ size: "64x36", ...fields });
const tone = (pitch) => `0.3*sin(2*PI*${pitch}*t)`;
const [low, high, quiet, red, talk, whistle, beats, cover] = await Promise.all([
  small({ sound: tone(300) }),
  small({ sound: tone(900), first: 500, name: "high.mp4" }),
  small({ sound: null, name: "quiet.mp4", seconds: 8, fps: "25" }),
  plainClip(RED, { size: "64x36" }),
  make("talk.mp4", "-f lavfi -i color=gray:s=64x36:r=30 -i", [SPEECH], "-shortest", H264),
  make("whistle.wav", "-f lavfi -i", ["aevalsrc='0.4*sin(2*PI*if(lt(t,1),500,1500)*t)':d=2"]),
  make("beats.wav", "-f lavfi -i", ["aevalsrc='0.8*sin(2*PI*1000*t)*lt(mod(t,0.47),0.02)':d=14.1"]),
  make("cover.png", "-f lavfi -i color=0x2828c8:s=100x100,format=rgb24 -frames:v 1"),
]);

const server = await connect();
const { words } = await server.call("get_transcript", { source: talk, words: true });
const validate = (plan) => server.call("validate_edit", { plan });
const framesFrom = async (plan) => framesOf((await server.render(plan)).output_path);
const soundFrom = async (plan) => soundOf((await server.render(plan)).output_path);
const subtitlesFrom = async (plan) =>
  readFileSync(
    (await exported(server, { plan, output_path: `${crypto.randomUUID()}.srt` })).output_path,
    "utf8",
  );

/** Opens a new project with some files. */
async function project(...paths) {
  await server.call("open_project", { name: crypto.randomUUID() });
  const ids =
    paths.length > 0
      ? (await server.call("organize_assets", { import: paths })).assets.map(({ id }) => id)
      : [];
  const attempt = (...operations) => server.call("perform_edit", { operations });
  const edit = async (...operations) => {
    const reply = await attempt(...operations);
    expect(reply.errors).toBeUndefined();
    return reply;
  };
  return { ids, attempt, edit };
}

describe("a plan", () => {
  test("has J cuts and keyframes, as the timeline does", async () => {
    const keyframes = [
      { time: 0, opacity: 0 },
      { time: 0.5, opacity: 1 },
    ];
    const plan = {
      segments: [
        { source: low, end: 2, lag: -0.5, keyframes },
        { source: high, start: 1, end: 2, lead: 0.5 },
      ],
    };
    const { output_path } = await server.render(plan);
    const sound = await soundOf(output_path);
    expect([sound.between(1, 1.4).pitch, sound.between(1.6, 2).pitch]).toEqual([
      expect.closeTo(300, -1),
      expect.closeTo(900, -1),
    ]);
    expect((await frameNumbers(output_path)).slice(58, 62)).toEqual([58, 59, 530, 531]);
    expect((await frameNumbers(output_path))[1]).toBe(0);
    const { ids, edit } = await project(low, high);
    await edit(
      add(ids[0], { source_end: 2 }),
      add(ids[1], { source_start: 1, source_end: 2 }),
      on(1, "trim_sound", { lag: -0.5 }),
      on(2, "trim_sound", { lead: 0.5 }),
      on(1, "set_keyframes", { keyframes }),
    );
    expect(
      readFileSync((await server.render("timeline")).output_path).equals(readFileSync(output_path)),
    ).toBe(true);
  });

  test("has colour cards, as segments and as overlays", async () => {
    const overlays = [{ color: BLUE, at: 1, duration: 0.5 }];
    const frames = await framesFrom({
      segments: [{ color: "#2828c8", duration: 0.5 }, { source: red }],
      overlays,
    });
    const blue = frames.flatMap((frame, index) => (colourGap(frame.centre, BLUE) < 4 ? index : []));
    expect([frames.length, frames[0].width, blue]).toEqual([
      75,
      64,
      [...countFrom(0, 15), ...countFrom(30, 15)],
    ]);
  });

  test("plays a sound file in its overlays as recorded, and says nothing of its having no picture", async () => {
    const { output_path, warnings } = await server.render({
      segments: [{ source: quiet, end: 2.5 }],
      overlays: [{ source: whistle, at: 0.5 }],
    });
    expect((await soundOf(output_path)).between(0.7, 1.3).level).toBeCloseTo(0.4, 1.5);
    expect(warnings).toEqual([]);
  });

  test("subtitles only voices", async () => {
    const over = (role) => ({
      segments: [{ source: quiet }],
      overlays: [{ source: SPEECH, at: 0, duration: 4, role }],
    });
    expect(await subtitlesFrom(over("voice"))).toContain(words[1].text);
    expect([await subtitlesFrom(over("music")), await subtitlesFrom(over("effect"))]).toEqual(["", ""]);
  });

  test("keeps an overlay and a chapter on a word, whatever is cut before it", async () => {
    const at_word = { source: talk, index: words[12].index };
    const startOf = async (fields) => {
      const plan = {
        segments: [{ source: talk, ...fields }],
        overlays: [{ source: red, duration: 1, at_word }],
        chapters: [{ title: "A", at_word }],
      };
      const { edit } = await server.call("repair_edit", { plan });
      expect(edit.chapters[0].at).toBe(edit.overlays[0].at);
      return edit.overlays[0].at;
    };
    const { start } = words[12];
    expect(await startOf({})).toBeCloseTo(start, 1);
    expect(await startOf({ start: 0.5, remove: [{ start: 1, end: 2 }] })).toBeCloseTo(start - 1.5, 1);
    expect(await startOf({ operations: [{ op: "speed_change", speed: 2 }] })).toBeCloseTo(start / 2, 1);
    const without = { segments: [{ source: talk, end: 1 }], overlays: [{ source: red, at_word }] };
    expect(codesOf(await validate(without))).toEqual(["word_not_in_edit"]);
  });

  test("lists its automatic cuts, and makes none in what it keeps", async () => {
    const tightened = (fields, post_operations = []) =>
      validate({ segments: [{ source: talk, ...fields }], post_operations });
    const operations = [{ op: "silence_removal", min_silence_duration: 0.3, padding: 0.05 }];
    const { removed, output } = await tightened({ operations });
    expect(removed[0]).toEqual({
      source: talk,
      start: expect.any(Number),
      end: expect.any(Number),
      reason: "silence",
      text: "",
    });
    const cut = removed.reduce((total, { start, end }) => total + end - start, 0);
    expect(output.duration + cut).toBeCloseTo((await tightened({})).output.duration, 1);
    const longest = removed.toSorted((a, b) => b.end - b.start - (a.end - a.start))[0];
    const keep = [{ start: longest.start, end: longest.end }];
    const others = removed.filter((other) => other !== longest);
    expect((await tightened({ operations, keep })).removed).toEqual(others);
    expect((await tightened({ keep }, operations)).removed).toEqual(others);
  });

  test("is repaired to one that renders the same frames, with words and beats", async () => {
    const spoken = (from, to) => ({ source: talk, words: { from: words[from].index, to: words[to].index } });
    const plan = {
      segments: [
        spoken(0, 4),
        { source: quiet, end: 1.3 },
        spoken(8, 11),
        { source: quiet, start: 3, end: 4.9 },
        { source: low, end: 1 },
      ],
      music_bed: { source: beats, sync_cuts: true },
    };
    const { edit, repairs } = await server.call("repair_edit", { plan });
    expect(repairs.filter(({ code }) => code === "cut_synced").map(({ location }) => location)).toEqual([
      "segments[1]",
      "segments[3]",
    ]);
    const [asked, repaired] = [await server.render(plan), await server.render(edit)];
    expect(readFileSync(repaired.output_path).equals(readFileSync(asked.output_path))).toBe(true);
  });

  test("says in one line that its clips were fitted", async () => {
    const plan = {
      segments: countFrom(0, 20).map(() => ({ source: low, end: 0.5 })),
      output: { width: 36, height: 64 },
    };
    const { repairs } = await server.call("repair_edit", { plan });
    expect(repairs).toEqual([
      { code: "concat_mismatch", location: "segments", field: "dimensions", old: "64x36", new: "36x64" },
    ]);
  });
});

describe("the canvas", () => {
  const slowed = (speed) => [{ op: "speed_change", speed }];
  const at = (fps, seconds) => small({ fps: String(fps), seconds, sound: null });

  test.each([
    {
      fps: 30,
      clips: [
        [30, 1],
        [240, 1, 1 / 8],
      ],
    },
    { fps: 30, clips: [[240, 1, 1 / 8]] },
    { fps: 60, clips: [[120, 1, 1 / 2]] },
    { fps: 120, clips: [[120, 1]] },
    {
      fps: 25,
      clips: [
        [10, 6],
        [25, 5],
      ],
    },
    {
      fps: 15,
      clips: [
        [10, 6],
        [15, 1],
      ],
    },
  ])("is at $fps fps for $clips, in a plan and on the timeline", async ({ fps, clips }) => {
    const paths = await Promise.all(clips.map(([rate, seconds]) => at(rate, seconds)));
    const segments = clips.map(([, , speed], index) => ({
      source: paths[index],
      operations: speed ? slowed(speed) : [],
    }));
    expect((await validate({ segments })).output.fps).toBe(fps);
    const { ids, edit } = await project(...paths);
    const commands = clips.flatMap(([, , speed], index) => [
      add(ids[index]),
      ...(speed ? [effect(index + 1, "speed_change", { speed })] : []),
    ]);
    expect((await edit(...commands)).canvas.fps).toBe(fps);
  });

  test("owes nothing to a sound, so that a square cover fills a square film", async () => {
    const covered = [{ source: whistle, operations: [{ op: "full_image_overlay", source: cover }] }];
    const overlays = [{ source: cover, at: 0, duration: 2 }];
    for (const [plan, side] of [
      [{ segments: covered, output: { width: 48, height: 48 } }, 48],
      [{ segments: [{ source: whistle }], overlays }, 100],
    ]) {
      const [frame] = await framesFrom(plan);
      expect([frame.width, frame.height]).toEqual([side, side]);
      expect(colourGap(frame.at(1, 1), BLUE)).toBeLessThan(5);
    }
  });
});

describe("music", () => {
  const under = (source, bed) =>
    soundFrom({ segments: [{ source, end: 2 }], music_bed: { source: whistle, ...bed } });

  test("plays as recorded where it is the main sound, and at a quarter under other sound", async () => {
    const hushed = await small({ sound: "0.001*sin(2*PI*300*t)" });
    const levelOf = async (source, bed) => (await under(source, bed)).between(0.2, 0.8).level;
    expect(await levelOf(quiet)).toBeCloseTo(0.4, 1.5);
    expect(await levelOf(hushed, { duck: 0.7 })).toBeCloseTo(0.4, 1.5);
    expect(await levelOf(hushed)).toBeCloseTo(0.1, 1.5);
    expect(
      (
        await server.call("repair_edit", {
          plan: { segments: [{ source: talk }], music_bed: { source: whistle, duck: 0.7 } },
        })
      ).edit.music_bed.gain,
    ).toBe(0.25);
  });

  test("starts where it is told to, and loops from its beginning", async () => {
    const sound = await under(quiet, { start: 1.5 });
    expect([sound.between(0.1, 0.4).pitch, sound.between(0.6, 1.4).pitch]).toEqual([
      expect.closeTo(1500, -1),
      expect.closeTo(500, -1),
    ]);
  });

  test("is a track whose clips take the same commands, and which the programme's effects leave alone", async () => {
    const { ids, edit } = await project(quiet, whistle);
    await edit(
      add(ids[0], { duration: 6 }),
      { type: "add_effect", effect: "speed_change", params: { speed: 2 } },
      { type: "set_music", asset_id: ids[1], volume: 1 },
      { type: "trim", clip_id: "music", new_duration: 0.8 },
      add(ids[1], { track: "music", start_time: 2, source_start: 1, volume: 0.5 }),
    );
    const sound = await soundFrom("timeline");
    expect([
      sound.between(0.2, 0.7).pitch,
      sound.between(0.9, 1.9).peak,
      sound.between(2.1, 2.9).level,
    ]).toEqual([expect.closeTo(500, -1), expect.closeTo(0, 2), expect.closeTo(0.2, 1.5)]);
  });

  test("has cuts moved onto its beats even where the programme is sped up", async () => {
    const segments = [1.1, 1.9, 1].map((end) => ({ source: low, end }));
    const plan = {
      segments,
      post_operations: [{ op: "speed_change", speed: 2 }],
      music_bed: { source: beats, sync_cuts: true },
    };
    const offBeat = (await validate(plan)).segment_starts.map((start) =>
      Math.abs(start / 2 - Math.round(start / 2 / 0.47) * 0.47),
    );
    expect(Math.max(...offBeat)).toBeLessThan(1 / 30);
  });
});

describe("the timeline", () => {
  test("cuts by word, and keeps a cutaway on its word through later cuts", async () => {
    const { ids, edit } = await project(talk, red);
    const spoken = {
      words: { from: words[2].index, to: words[16].index },
      remove: [{ from: words[4].index, to: words[5].index }],
    };
    const planned = await validate({ segments: [{ source: talk, ...spoken }] });
    const cutaway = add(ids[1], {
      track: 2,
      duration: 0.5,
      at_word: { source: ids[0], index: words[12].index },
    });
    const { duration, clips } = await edit(add(ids[0], spoken), cutaway);
    expect([duration, clips[0].file]).toEqual([planned.output.duration, "talk.mp4"]);
    const moved = await edit(on(1, "trim", { trim_start: 0.4, ripple: true }));
    expect(moved.clips[1]).toMatchObject({
      id: "clip_002",
      start_time: expect.closeTo(clips[1].start_time - 0.4, 2),
    });
    expect((await edit(on(1, "delete"))).removed).toEqual(["clip_001", "clip_002"]);
  });

  test("is reviewed, previewed and synced as a plan is", async () => {
    const { ids, edit } = await project(talk, low, beats);
    await server.call("get_transcript", { source: talk });
    const { start, end } = words.toSorted((a, b) => b.end - b.start - (a.end - a.start))[0];
    const { warnings } = await edit(
      add(ids[1], { duration: 1.1 }),
      add(ids[1], { source_start: 2, duration: 0.1 }),
      add(ids[0], { source_end: (start + end) / 2 }),
    );
    const expected = [
      { code: "flash_frame", location: "clip_002" },
      { code: "cut_mid_word", location: "clip_003" },
    ];
    expect(warnings).toMatchObject(expected);
    expect(await validate("timeline")).toMatchObject({
      valid: true,
      project: expect.any(String),
      warnings: expected,
    });
    expect((await server.call("preview_edit", { plan: "timeline" })).times).toHaveLength(3);
    const synced = await edit({ type: "set_music", asset_id: ids[2], sync_cuts: true });
    expect(synced.clips.map(({ start_time }) => start_time)).toEqual([0, 0.933, 1.4]);
  });

  test("judges overlap after the batch, and blames the last command that caused it", async () => {
    const { ids, edit, attempt } = await project(low);
    await edit(...[0, 1].map((second) => add(ids[0], { source_start: second, duration: 1 })));
    await edit(on(1, "move", { start_time: 1 }), on(2, "move", { start_time: 0 }));
    expect(
      await attempt(on(1, "move", { start_time: 0.5 }), { type: "set_track", track: 1, mute: true }),
    ).toMatchObject({
      failed_index: 0,
      errors: [{ code: "clip_overlap" }],
    });
  });

  test("swaps, slips and inserts, and undoes several changes at once", async () => {
    const { ids, edit, attempt } = await project(low);
    const numbers = async () => frameNumbers((await server.render("timeline")).output_path);
    await edit(...[0.1, 0.2, 0.3].map((duration, second) => add(ids[0], { source_start: second, duration })));
    await edit(on(1, "swap", { with: "clip_003" }));
    await edit(
      on(2, "slip", { by: -0.5 }),
      add(ids[0], { source_start: 3, duration: 0.1, start_time: 0.1, insert: true }),
    );
    const last = [
      ...countFrom(60, 3),
      ...countFrom(90, 3),
      ...countFrom(63, 6),
      ...countFrom(15, 6),
      ...countFrom(0, 3),
    ];
    expect(await numbers()).toEqual(last);
    expect(await edit({ type: "undo", steps: 2 })).toMatchObject({
      removed: ["clip_004", "clip_005"],
      revision: 4,
    });
    expect(await numbers()).toEqual([...countFrom(0, 3), ...countFrom(30, 6), ...countFrom(60, 9)]);
    expect(codesOf(await attempt({ type: "undo", steps: 2 }))).toEqual(["nothing_to_undo"]);
    expect(await attempt(on(1, "delete"), { type: "redo" })).toMatchObject({ failed_index: 1 });
    await edit({ type: "redo", steps: 2 });
    expect(await numbers()).toEqual(last);
  });

  test("gives a camera a recorder's sound, which stays in step through a trim", async () => {
    const { ids, edit } = await project(low, whistle);
    await edit(
      add(ids[0], { duration: 1.5, sound_from: { asset_id: ids[1], offset: 0.25 } }),
      on(1, "trim", { trim_start: 0.3, ripple: true }),
    );
    const sound = await soundFrom("timeline");
    expect([sound.between(0.05, 0.4).pitch, sound.between(0.5, 1.1).pitch]).toEqual([
      expect.closeTo(500, -1),
      expect.closeTo(1500, -1),
    ]);
  });

  test("exports its markers", async () => {
    const { ids, edit } = await project(low);
    const title = 'Q&A <"1">; #2=\\';
    await edit(add(ids[0]), { type: "add_marker", time: 1.5, title });
    const write = async (output_path) => (await exported(server, { output_path })).output_path;
    const [marker] = JSON.parse(readFileSync(await write("m.otio"), "utf8")).tracks.markers;
    expect([marker.name, marker.marked_range.start_time.value]).toEqual([title, 45]);
    expect(readFileSync(await write("m.xml"), "utf8")).toMatch(
      /<marker>\s*<name>Q&amp;A &lt;.*<in>45<\/in>/s,
    );
  });
});
