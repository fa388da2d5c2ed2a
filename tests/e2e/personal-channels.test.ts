import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { largestGap, readSamples, rmsLevel, siSdr } from "../../bench/voice-measures.ts";
import { voiceActivityKey } from "../../src/analysis/voice/activity.ts";
import { digest } from "../../src/core/digest.ts";
import { asOneMicrophone } from "../../src/media/source.ts";
import { codesOf, connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { frameNumbers, make } from "../support/media.ts";
import { exported } from "../support/project.ts";
import { testRuntime } from "../support/runtime.ts";
import { ana, ben, camera, multitrack, say } from "../support/studio.ts";

const RATE = 48_000;
const SAID = [say(0, 0.5, ana, 0.4, 3.1), say(1, 3.8, ben, 0.45, 4.3), say(0, 8.2, ana, 4.3, 7.05)];
const take = { start: 0, end: 11.5 };
// Ben, who speaks second, is on the left.
const [source, anaCamera, benCamera] = await Promise.all([
  multitrack(
    "recorder.wav",
    [
      { ...take, hears: [-13, 0], late: [4, 0] },
      { ...take, hears: [0, -13], late: [0, 4] },
    ],
    SAID,
  ),
  camera("ana.mov", { ...take, fps: "10", hears: [-6, -9] }, SAID),
  camera("ben.mov", { ...take, fps: "10", hears: [-9, -6], first: 10_000 }, SAID),
]);
const cameras = [
  { path: anaCamera, speaker: "Ana" },
  { path: benCamera, speaker: "Ben" },
];
const server = await connect();

const rightOf = async (path) =>
  readSamples(await make("right.wav", "-i", [path], "-af pan=mono|c0=c1 -c:a pcm_f32le"));
const between = (samples, start, end) => samples.subarray(Math.round(start * RATE), Math.round(end * RATE));
const soundFile = async (segment) =>
  (await exported(server, { plan: { segments: [segment] }, output_path: "out.wav", quality: "high" }))
    .output_path;

test("alone, both voices are centred at their own level, without the other's bleed", async () => {
  const path = await soundFile({ source });
  const mix = await readSamples(path);
  expect(mix.length).toBe(11.5 * RATE);
  expect(largestGap(mix, await rightOf(path))).toBe(0);
  for (const [own, start, end] of [
    [await rightOf(source), 0.6, 3],
    [await readSamples(source), 4, 7.4],
  ]) {
    // The plain sum would have the bleed, 13 dB down.
    expect(siSdr(between(mix, start, end), between(own, start, end))).toBeGreaterThan(28);
    expect(rmsLevel(between(mix, start, end))).toBeCloseTo(rmsLevel(between(own, start, end)), 0);
  }
  const part = await readSamples(await soundFile({ source, start: 4, end: 9 }));
  expect(largestGap(between(part, 0.1, 4.9), between(mix, 4.1, 8.9))).toBeLessThan(1e-4);
});

test("the levels say who speaks, and an analysis that heard one microphone opens whole", async () => {
  await server.call("analyze_video", { path: source, profile: "editing" });
  const { words } = await server.call("get_transcript", { source, words: true });
  const saidBy = (id) => words.filter(({ speaker }) => speaker === id);
  expect(saidBy("S2")).toEqual(words.filter(({ start, end }) => start + end > 7 && start + end < 16));
  expect(
    saidBy("S1")
      .map(({ text }) => text)
      .join(" "),
  ).toMatch(/^every good film begins with a simple story\W+we keep the best moments/i);

  const path = join(scratchFolder(), "saved.json");
  await server.call("export_analysis", { source, output_path: path });
  const file = await testRuntime().open(source);
  const [now, then] = [file, asOneMicrophone(file)].map((heard) => digest(voiceActivityKey(heard)));
  const saved = JSON.parse(readFileSync(path, "utf8").replace(now, then));
  writeFileSync(path, JSON.stringify({ ...saved, checksum: digest(saved.content) }));
  const other = await connect();
  await other.call("import_analysis", { path });
  await other.call("export_analysis", { source, output_path: `${path}.again.json` });
  expect(JSON.parse(readFileSync(`${path}.again.json`, "utf8")).content.results).toEqual({
    [now]: saved.content.results[then],
  });
});

test("in a group, each channel goes to the camera that hears it best, and the picture follows", async () => {
  const { group, members, warnings } = await server.call("sync_media", { sources: [source, ...cameras] });
  expect(warnings).toEqual([]);
  expect(members).toMatchObject([
    { speakers: ["Ben", "Ana"], heard_seconds: 11.5 },
    { heard_seconds: 0 },
    { heard_seconds: 0 },
  ]);
  const { output_path } = await server.render({ segments: [{ source: group }] });
  const numbers = await frameNumbers(output_path);
  expect([20, 60, 100].map((frame) => numbers[frame])).toEqual([20, 10_060, 100]);
  expect(largestGap(await readSamples(output_path), await rightOf(output_path))).toBeLessThan(0.01);
});

test("names that are given stand, and only a file with such channels takes them", async () => {
  const sync = (...sources) => server.call("sync_media", { sources, name: "named" });
  const named = await sync({ path: source, speakers: ["ana", "Cy"] }, cameras[0]);
  expect(named.members).toMatchObject([{ speakers: ["ana", "Cy"] }, { speaker: "ana" }]);
  expect((await sync({ path: source, speaker: "Ana" }, cameras[0])).members[0].speakers).toBeUndefined();
  expect(codesOf(await sync(source, { path: anaCamera, speakers: ["Ana"] }))).toEqual(["invalid_arguments"]);
});
