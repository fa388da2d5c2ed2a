// How exactly and how fast sync_media lines up recordings of real speech:
//   npx tsx bench/sync.ts FOLDER [--keep FOLDER]
// The folder holds LibriSpeech utterances of two readers or more, named READER-CHAPTER-NUMBER.flac.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { groupBy } from "../src/core/memo.ts";
import type { SyncResult } from "../src/tools/sync-media.ts";
import { converse, type Device, record, type Utterance, voiceIn } from "./conversation.ts";
import { rounded, timed, withFolder, withServer } from "./harness.ts";

const { positionals, values } = parseArgs({ allowPositionals: true, options: { keep: { type: "string" } } });
const [speech = "."] = positionals;

const CAMERA = {
  picture: ["-f", "lavfi", "-i", "color=s=64x36:r=30"],
  encode: ["-preset", "ultrafast", "-ac", "2", "-aac_coder", "fast"],
};
const ROOM = { hears: [0, 0], reverb: 0, noise: 15 };
const LAPEL = { start: 0, hears: [0, -14], late: [0, 4], reverb: -18 };

/** The first file of each has the true clock. */
const CASES: Record<string, Record<string, Device>> = {
  "two lapel microphones, 44.1 and 48 kHz": {
    "lapel.wav": { ...LAPEL, end: 120 },
    "guest.wav": { start: 2.3456, end: 118, hears: [-24, -10], late: [4, 0], ppm: 80, sampleRate: 44_100 },
  },
  "reverberation 12 dB and noise 6 dB above the voice": {
    "lapel.wav": { ...LAPEL, end: 120 },
    "far.mp4": { ...ROOM, ...CAMERA, start: 7.77, end: 70, reverb: 12, noise: -6, ppm: -45 },
  },
  "a camera that restarts, for 6 s": {
    "lapel.wav": { ...LAPEL, end: 120 },
    "first.mp4": { ...ROOM, ...CAMERA, start: 4.21, end: 80 },
    "second.mp4": { ...ROOM, ...CAMERA, start: 97.13, end: 103 },
  },
  "three files of one hour": {
    "hour.wav": { ...LAPEL, end: 3600 },
    "hour-a.mp4": { ...ROOM, ...CAMERA, start: 12.345, end: 3612, ppm: 35 },
    "hour-b.mp4": { ...ROOM, ...CAMERA, start: 47.89, end: 3648, ppm: -60 },
  },
  "two hours, 100 ppm apart": {
    "long.wav": { ...LAPEL, end: 7200, sampleRate: 16_000 },
    "long-b.wav": { ...ROOM, start: 31.4159, end: 7200, ppm: 100, sampleRate: 16_000 },
  },
};

async function conversation(): Promise<Utterance[]> {
  const names = (await readdir(speech)).filter((name) => name.endsWith(".flac")).sort();
  const voices: Float32Array[][] = [];
  for (const own of [...groupBy(names, (name) => name.split("-")[0]).values()].slice(0, 2))
    voices.push(await Promise.all(own.map((name) => voiceIn(join(speech, name)))));
  return converse(voices, 7200, 1);
}

async function measure(devices: Record<string, Device>, said: Utterance[], folder: string): Promise<object> {
  for (const [name, device] of Object.entries(devices))
    if (!existsSync(join(folder, name))) await record(join(folder, name), said, device);
  const sources = Object.keys(devices).map((name) => join(folder, name));
  let members: SyncResult["members"] = [];
  const seconds = await withServer(({ call }) =>
    timed(async () => {
      ({ members } = await call<SyncResult>("sync_media", { sources }));
    }),
  );
  const errors = Object.values(devices).map(({ start, end, ppm = 0 }, index) => {
    const { offset = NaN, drift_ppm = NaN } = members[index] ?? {};
    return { start: offset - start, end: offset - start + ((ppm - drift_ppm) / 1e6) * (end - start) };
  });
  const worst = (side: "start" | "end"): number =>
    1000 * Math.max(...errors.map((error) => Math.abs(error[side])));
  return rounded({ "ms off at the start": worst("start"), "ms off at the end": worst("end"), seconds });
}

async function run(folder: string): Promise<void> {
  const said = await conversation();
  const table: Record<string, object> = {};
  for (const [title, devices] of Object.entries(CASES)) table[title] = await measure(devices, said, folder);
  console.table(table);
}

await (values.keep ? run(values.keep) : withFolder(run));
