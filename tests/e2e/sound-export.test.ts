import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { findBinaries } from "../../src/media/binaries.ts";
import { levelsOf } from "../../src/render/sound/meter.ts";
import { codesOf, connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { make, numberedClip } from "../support/media.ts";
import { accepted, add, exported } from "../support/project.ts";
import { BEEPS, soundOf } from "../support/sound.ts";

const [server, video, cover] = await Promise.all([
  connect(),
  numberedClip({ seconds: 6, sound: `${BEEPS}+0.02*sin(2*PI*300*t)` }),
  make("cover.png", "-f lavfi -i color=red:s=64x64 -frames:v 1"),
]);

const TITLES = ["Café; =#1 \\", "字幕 [CHAPTER]", "End"];
const TAGS = { title: "Ep. 1: a=b; #2 \\", artist: "Ana & Bö", album: "Show", genre: "Podcast" };
const plan = {
  segments: [{ source: video, start: 0.5, end: 5.6 }],
  chapters: [3.5, 0, 2].map((at) => ({ title: TITLES[[0, 2, 3.5].indexOf(at)], at })),
};

async function described(path) {
  const shown = ["-show_format", "-show_streams", "-show_chapters", "-of", "json"];
  const { stdout } = await execa((await findBinaries()).ffprobe, ["-v", "error", ...shown, path]);
  const { format, streams, chapters } = JSON.parse(stdout);
  return {
    tags: format.tags,
    sound: streams.find(({ codec_type }) => codec_type === "audio"),
    pictures: streams.filter(({ codec_type }) => codec_type === "video"),
    chapters: chapters.map(({ start_time, tags }) => [Number(start_time), tags.title]),
  };
}

const CHAPTERS = [0, 2, 3.5].map((start, index) => [start, TITLES[index]]);

test.each([
  ["mp3", "mp3"],
  ["m4a", "aac"],
  ["wav", "pcm_s16le"],
  ["flac", "flac"],
])("%s has the edit's sound, loudness, tags and chapters", async (format, codec) => {
  const request = { plan: { ...plan, output: { loudness: -19 } }, tags: { ...TAGS, date: 2027, cover } };
  const { output_path, output, warnings } = await exported(server, {
    output_path: `a.${format}`,
    ...request,
  });
  const file = await described(output_path);
  expect(file.sound.codec_name).toBe(codec);
  expect(file.tags).toMatchObject({ ...TAGS, date: "2027" });
  expect(file.chapters).toEqual(CHAPTERS);
  const holdsCover = format !== "wav";
  expect(file.pictures).toMatchObject(holdsCover ? [{ width: 64, disposition: { attached_pic: 1 } }] : []);
  expect(warnings.map(({ field }) => field)).toEqual(holdsCover ? [] : ["tags.cover"]);

  const sound = await soundOf(output_path);
  expect(sound.onsets(0.3).map((time) => time.toFixed(2))).toEqual(["0.50", "1.50", "2.50", "3.50", "4.50"]);
  // FFmpeg decodes all of AAC's last frame, though the file says where it ends.
  expect(format === "m4a" ? file.sound.duration_ts : sound.values.length).toBe(244_800);
  const { loudness, peak } = await levelsOf(["-i", output_path], AbortSignal.timeout(60_000));
  expect(Math.abs(loudness + 19)).toBeLessThanOrEqual(0.5);
  expect(peak).toBeLessThanOrEqual(-1);
  expect(output).toMatchObject({
    duration: 5.1,
    loudness,
    chapters_text: expect.stringContaining("00:03 End"),
  });
});

test("a sound export decodes no picture", async () => {
  const log = join(scratchFolder(), "log");
  const { ffmpeg, ffprobe } = await findBinaries();
  const wrapper = join(scratchFolder(), "ffmpeg");
  writeFileSync(wrapper, `#!/bin/sh\necho "$@" >> '${log}'\nexec '${ffmpeg}' "$@"\n`, { mode: 0o755 });
  symlinkSync(ffprobe, join(wrapper, "../ffprobe"));
  const watched = await connect({ env: { REELWRIGHT_FFMPEG: wrapper } });
  const blurred = { ...plan, post_operations: [{ op: "vignette" }] };
  await watched.call("validate_edit", { plan: blurred });
  writeFileSync(log, "");
  await exported(watched, { output_path: "a.flac", plan: blurred });
  const reads = readFileSync(log, "utf8")
    .split("\n")
    .filter((line) => line.includes(video));
  expect(reads).toEqual([expect.stringMatching(/-filter_complex \[0:1\]asetpts.* -f f32le pipe:1$/)]);
});

test("a video has its chapters and tags, and the first chapter starts at zero", async () => {
  const { output_path, output } = await server.render(plan);
  expect((await described(output_path)).chapters).toEqual(CHAPTERS);
  expect(output.chapters_text).toBe(`00:00 ${TITLES[0]}\n00:02 ${TITLES[1]}\n00:03 End`);

  await server.call("open_project", { name: "markers" });
  const { assets } = await server.call("organize_assets", { import: [video] });
  const operations = [add(assets[0].id), { type: "add_marker", time: 4, title: "Two\nlines" }];
  accepted(await server.call("perform_edit", { operations }));
  const file = await described((await exported(server, { output_path: "a.mov", tags: TAGS })).output_path);
  expect(file.chapters).toEqual([
    [0, "Start"],
    [4, "Two lines"],
  ]);
  expect(file.tags).toMatchObject(TAGS);
});

test.each([
  [{ bitrate: "8M" }, "invalid_arguments"],
  [{ codec: "hevc" }, "format_mismatch"],
  [{ tags: { cover: video } }, "source_unreadable"],
  [{ tags: { cover: "missing.png" } }, "source_unreadable"],
])("an MP3 with %o is refused", async (options, code) => {
  expect(codesOf(await server.call("prepare_export", { output_path: "b.mp3", plan, ...options }))).toEqual([
    code,
  ]);
});

test("a sound's bit rate may be typed in bits", async () => {
  const { output_path } = await exported(server, { output_path: "c.mp3", plan, bitrate: 64000 });
  expect((await described(output_path)).sound.bit_rate).toBe("64000");
});
