import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codesOf, connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import {
  colourGap,
  countFrom,
  ffmpeg,
  ffprobe,
  frameNumbers,
  framesOf,
  H264,
  make,
  numberedClip,
  plainClip,
} from "../support/media.ts";
import { accepted, add, effect, exported, on } from "../support/project.ts";
import { BEEPS, soundOf } from "../support/sound.ts";

const ORANGE = [220, 120, 30];
const [server, video, orange] = await Promise.all([
  connect(),
  numberedClip({ seconds: 5, sound: BEEPS }),
  plainClip(ORANGE),
]);

/** Opens a new project with these files, and returns their ids. */
async function freshProject(...paths) {
  await server.call("open_project", { name: crypto.randomUUID() });
  return (await server.call("organize_assets", { import: paths })).assets.map(({ id }) => id);
}

const edit = async (...operations) => accepted(await server.call("perform_edit", { operations }));

test.each([
  ["a.mp4", { bitrate: "500k" }, { codec_name: "h264" }, "aac"],
  ["b.mp4", { codec: "hevc" }, { codec_name: "hevc", codec_tag_string: "hvc1" }, "aac"],
  ["c.webm", {}, { codec_name: "vp9", color_space: "bt709" }, "opus"],
  ["d.mov", {}, { codec_name: "prores", color_space: "bt709" }, "pcm_s24le"],
  ["e.gif", {}, { codec_name: "gif" }, undefined],
])("%s %o plays the right frames, colours and sound", async (output_path, options, picture, soundCodec) => {
  const [numbered, plain] = await freshProject(video, orange);
  await edit(add(numbered, { source_start: 0.5, duration: 2.2 }), add(plain, { duration: 1, mute: true }));
  const { output_path: path } = await exported(server, { output_path, width: 192, ...options });
  const { video: stream, audio } = await ffprobe(path);
  expect(stream).toMatchObject({ width: 192, height: 108, ...picture });
  expect(audio?.codec_name).toBe(soundCodec);
  expect((await frameNumbers(path)).slice(0, 66)).toEqual(countFrom(15, 66));
  const frames = await framesOf(path);
  expect(frames).toHaveLength(96);
  expect(colourGap(frames[90].centre, ORANGE)).toBeLessThan(6);
  if (audio) expect((await soundOf(path)).onsets().map((time) => Math.round(time * 100))).toEqual([50, 150]);
});

test("a bit rate decides the size", async () => {
  const [noisy] = await freshProject(
    await make("noisy.mp4", `-f lavfi -i testsrc2=s=256x144:d=2,noise=alls=30:allf=t ${H264}`),
  );
  await edit(add(noisy));
  const { output_path } = await exported(server, { output_path: "rate.mp4", bitrate: 800 });
  expect((statSync(output_path).size * 8) / 2 / 800_000).toBeCloseTo(1, 0);
});

test("a loaded plan exports the very frames and sound of run_edit", async () => {
  const twoTracks = await make(
    "two.mkv",
    "-i",
    [video],
    "-f lavfi -i sine=f=700:d=5 -map 0 -map 1 -c:v copy -c:a flac",
  );
  const film = await numberedClip({ fps: "24000/1001", size: "144x144", seconds: 2 });
  const logo = await make("logo.png", "-f lavfi -i color=blue:s=40x40 -frames:v 1");
  const plan = {
    segments: [
      { source: twoTracks, end: 2, remove: [{ start: 0.5, end: 1.1 }], audio_track: 1 },
      {
        source: film,
        start: 0.3,
        operations: [{ op: "speed_change", speed: 1.5 }],
        transition_in: { type: "wipeleft", duration: 0.3 },
      },
      { source: logo, duration: 0.5 },
    ],
    overlays: [
      {
        source: orange,
        duration: 0.6,
        at: 0.4,
        region: { x: 0, y: 0, width: 0.5, height: 0.3 },
        volume: 0.5,
      },
    ],
    post_operations: [
      { op: "image_overlay", source: logo },
      { op: "fade", mode: "out" },
    ],
    music_bed: { source: orange, fade_in: 0.5 },
    output: { width: 160, height: 120, fit: "blur", loudness: -20, quality: "draft" },
  };
  await freshProject();
  await edit({ type: "load_plan", plan });
  const decoded = ({ output_path }) => ffmpeg("-i", [output_path], "-f framemd5 -").then(String);
  const expected = await decoded(await server.render(plan));
  expect(await decoded(await exported(server, { output_path: "loaded.mp4" }))).toBe(expected);
  await freshProject();
  expect(await decoded(await exported(server, { output_path: "planned.mp4", plan }))).toBe(expected);
});

test("exports wait their turn, and each has the timeline as it stood", async () => {
  const [numbered] = await freshProject(video);
  await edit(add(numbered), effect(1, "blur_effect", { mode: "constant", iterations: 1 }));
  const queue = async (output_path, more) =>
    (await server.call("prepare_export", { output_path, ...more })).job_id;
  const blocker = await queue("slow.mp4", { codec: "hevc", width: 3840, quality: "high" });
  await edit(on(1, "trim", { new_duration: 1 }));
  const job_id = await queue("queued.mp4");
  await edit(on(1, "delete"));
  expect(await server.call("inspect_export_progress", { job_id })).toMatchObject({
    status: "queued",
    frames_done: 0,
    frames_total: 30,
    output_path: null,
  });
  expect(await server.call("cancel_job", { job_id: blocker })).toMatchObject({ status: "cancelled" });
  const { output_path } = await server.call("inspect_export_progress", { job_id, wait_seconds: 100 });
  expect(await frameNumbers(output_path)).toEqual(countFrom(0, 30));
  expect(readdirSync(server.cwd).filter((name) => /slow|part$/.test(name))).toEqual([]);
});

test("missing and changed media are named, stop an export, and can be relinked", async () => {
  const [path, moved] = ["take.mp4", "moved.mp4"].map((name) => join(scratchFolder(), name));
  copyFileSync(video, path);
  const [asset_id] = await freshProject(path);
  await edit(add(asset_id, { duration: 1 }));
  const exportCodes = async (output_path, more) =>
    codesOf(await server.call("prepare_export", { output_path, ...more }));
  const warnings = async () => (await server.call("inspect_timeline")).warnings;
  const relink = (more) => server.call("organize_assets", { relink: [{ asset_id, ...more }] });
  expect(await exportCodes(path, { overwrite: true })).toEqual(["output_is_source"]);
  expect(await exportCodes("x.webm", { codec: "prores" })).toEqual(["format_mismatch"]);
  expect(await exportCodes("x.avi", {})).toEqual(["format_mismatch"]);

  renameSync(path, moved);
  expect(await warnings()).toMatchObject([{ code: "source_missing", detail: { clips: ["clip_001"] } }]);
  expect(await exportCodes("x.mp4")).toEqual(["source_missing"]);
  copyFileSync(orange, path);
  expect(await warnings()).toMatchObject([{ code: "source_changed" }]);
  expect(codesOf(await relink({ path }))).toEqual(["source_changed"]);
  expect(await relink({ path: moved })).toMatchObject({
    assets: [{ id: asset_id, path: moved }],
    errors: [],
  });
  expect(await warnings()).toEqual([]);

  expect((await relink({ path, allow_different: true })).warnings).toHaveLength(1);
  const { output_path } = await exported(server, { output_path: moved, overwrite: true });
  expect(colourGap((await framesOf(output_path))[0].centre, ORANGE)).toBeLessThan(6);
  expect(readFileSync(path)).toEqual(readFileSync(orange));
});

test("under --project, no name and no field leads outside", async () => {
  const [folder, outside] = [scratchFolder(), scratchFolder()];
  copyFileSync(video, join(folder, "in.mp4"));
  const { call } = await connect({ args: ["--project", folder] });
  for (const name of ["../up", "/tmp/x", "a/b", "a\\b", "..", "", "CON"])
    expect(codesOf(await call("open_project", { name }))).toEqual(["invalid_name"]);
  expect((await call("open_project", { name: "inner" })).folder).toBe(
    join(folder, ".reelwright/projects/inner"),
  );
  symlinkSync(outside, join(folder, ".reelwright/projects/linked"));
  const [{ id }] = (await call("organize_assets", { import: ["in.mp4"] })).assets;
  accepted(await call("perform_edit", { operations: [add(id)] }));
  const attempts = [
    ["open_project", { name: "linked" }],
    ["organize_assets", { import: [orange] }],
    ["organize_assets", { relink: [{ asset_id: id, path: video }] }],
    ["inspect_media", { path: orange }],
    ["perform_edit", { operations: [effect(1, "image_overlay", { source: orange })] }],
    ["perform_edit", { operations: [{ type: "load_plan", plan: { segments: [{ source: orange }] } }] }],
    ["prepare_export", { output_path: join(outside, "out.mp4") }],
  ];
  for (const [tool, input] of attempts)
    expect(codesOf(await call(tool, input))).toEqual(["path_not_allowed"]);
  expect(existsSync(join(outside, ".reelwright"))).toBe(false);
});
