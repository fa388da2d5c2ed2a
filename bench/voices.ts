// What reduce_noise and level_voices do to real recordings, through MCP:
//   npx tsx bench/voices.ts RECORDINGS [--seconds 300] [--only noise,levels,meetings,speed]
// RECORDINGS holds noisy/{clean,noisy}-NAME.flac, read/SPEAKER-NAME.flac, and a manifest.json with meetings' turns.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { groupBy } from "../src/core/memo.ts";
import { mean } from "../src/core/numbers.ts";
import type { Turn } from "../src/core/speakers.ts";
import { SAMPLE_RATE } from "../src/core/time.ts";
import { record, voiceIn } from "./conversation.ts";
import { ffmpeg, rounded, type Server, timed, withFolder, withServer } from "./harness.ts";
import { quickTalk, turnsOf } from "./quick-talk.ts";
import {
  joined,
  loudnessGap,
  pausesIn,
  readSamples,
  rmsLevel,
  siSdr,
  solosIn,
  writeSamples,
} from "./voice-measures.ts";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: "string", default: "300" }, only: { type: "string" } },
});
if (!positionals[0]) throw new Error("Name a folder of recordings.");
const recordings = resolve(positionals[0]);

function filesIn(folder: string): string[] {
  return readdirSync(join(recordings, folder))
    .sort()
    .map((name) => join(recordings, folder, name));
}

async function exported({ call }: Server, folder: string, source: string, op: string): Promise<string> {
  const plan = { segments: [{ source }], post_operations: [{ op }] };
  const output_path = join(folder, "out.wav");
  await call("prepare_export", { plan, output_path, quality: "high", overwrite: true, wait_seconds: 20_000 });
  return output_path;
}

async function noise(server: Server, folder: string): Promise<object> {
  const cleaned = async (source: string): Promise<Float32Array> =>
    readSamples(await exported(server, folder, source, "reduce_noise"));
  const rows: Record<string, number>[] = [];
  for (const path of filesIn("noisy").filter((name) => /clean-[^/\\]*$/.test(name))) {
    const noisyPath = path.replace(/clean(?=-[^/\\]*$)/, "noisy");
    const [clean, noisy] = [await readSamples(path), await readSamples(noisyPath)];
    const hum = (at: number, harmonic: number): number =>
      (0.03 / harmonic) * Math.sin((2 * Math.PI * (rows.length % 2 ? 60 : 50) * harmonic * at) / SAMPLE_RATE);
    const humming = clean.map((sample, at) => sample + hum(at, 1) + hum(at, 2) + hum(at, 3) + hum(at, 5));
    const fromClean = await cleaned(path);
    rows.push({
      "noisy, before": siSdr(noisy, clean),
      "noisy, after": siSdr(await cleaned(noisyPath), clean),
      "with hum, before": siSdr(humming, clean),
      "with hum, after": siSdr(
        await cleaned(await writeSamples(join(folder, `hum${rows.length}.wav`), humming)),
        clean,
      ),
      "clean, after": siSdr(fromClean, clean),
      "clean, change of level": rmsLevel(fromClean.subarray(0, clean.length)) - rmsLevel(clean),
    });
  }
  return summary(rows);
}

/** Undefined unless two people each talk alone. */
async function levelled(
  server: Server,
  folder: string,
  source: string,
  turns: readonly Turn[],
): Promise<Record<string, number> | undefined> {
  const before = await readSamples(source);
  if (solosIn(before, turns).length < 2) return undefined;
  const after = (await readSamples(await exported(server, folder, source, "level_voices"))).subarray(
    0,
    before.length,
  );
  const rms = solosIn(after, turns).map(rmsLevel);
  return {
    "gap in loudness, before": await loudnessGap(solosIn(before, turns), join(folder, "part.raw")),
    "gap in loudness, after": await loudnessGap(solosIn(after, turns), join(folder, "part.raw")),
    "gap in RMS, after": Math.max(...rms) - Math.min(...rms),
    "pauses' change": rmsLevel(pausesIn(after, turns)) - rmsLevel(pausesIn(before, turns)),
  };
}

/** Each reader is the host of each other one. The gap, the room and who gives the short replies take turns. */
async function levels(server: Server, folder: string): Promise<object> {
  const readers = [...groupBy(filesIn("read"), (path) => /([^/\\-]*)-[^/\\]*$/.exec(path)?.[1]).values()];
  const voices = await Promise.all(readers.map((paths) => Promise.all(paths.map(voiceIn))));
  const pairs = voices.flatMap((host) => voices.filter((it) => it !== host).map((guest) => [host, guest]));
  const rows: Record<string, number>[] = [];
  for (const [index, pair] of pairs.entries()) {
    const pick = <T>(first: T, ...others: T[]): T => [first, ...others][index % (others.length + 1)] ?? first;
    const said = quickTalk(pair, {
      seconds: 45,
      seed: 200 + index,
      replies: pick([0.4, 0.4], [0.1, 0.8], [0.8, 0.1]),
    });
    const [turns, down] = [turnsOf(said), pick(6, 9, 12, 16, 20)];
    const room = { hears: [0, -down], reverb: pick(-12, -22), noise: down + pick(15, 20, 25, 30) };
    const end = (turns.at(-1)?.end ?? 0) + 1;
    const source = await record(join(folder, `talk${index}.wav`), said, { ...room, start: 0, end });
    const row = await levelled(server, folder, source, turns);
    if (row) rows.push(row);
  }
  return summary(rows);
}

async function meetings(server: Server, folder: string): Promise<object> {
  const files: { file: string; turns?: Turn[] }[] = JSON.parse(
    readFileSync(join(recordings, "manifest.json"), "utf8"),
  );
  const table: Record<string, object> = {};
  for (const { file, turns } of files) {
    const row = turns && (await levelled(server, folder, join(recordings, file), turns));
    if (row) table[file] = rounded(row);
  }
  return table;
}

/** Times real time, for the whole call to a new server, and then with the cache. */
async function speed(server: Server, folder: string): Promise<object> {
  const noisy = await Promise.all(
    filesIn("noisy")
      .filter((name) => /noisy-[^/\\]*$/.test(name))
      .map(readSamples),
  );
  const [once, source] = [
    await writeSamples(join(folder, "once.wav"), joined(noisy)),
    join(folder, "long.wav"),
  ];
  await ffmpeg("-stream_loop -1 -i", [once], `-t ${values.seconds}`, [source]);
  const table: Record<string, object> = {};
  for (const op of ["reduce_noise", "level_voices"]) {
    const times = async (): Promise<number> =>
      Number(values.seconds) / (await timed(() => exported(server, folder, source, op)));
    table[op] = rounded({ "× real time": await times(), again: await times() });
  }
  return table;
}

function summary(rows: readonly Record<string, number>[]): object {
  const entries = Object.keys(rows[0] ?? {}).map((title) => {
    const figures = rows.map((row) => row[title] ?? 0);
    return [
      title,
      rounded({ "mean dB": mean(figures), least: Math.min(...figures), most: Math.max(...figures) }),
    ];
  });
  return Object.fromEntries(entries);
}

for (const [name, measure] of Object.entries({ noise, levels, meetings, speed })) {
  if (values.only?.split(",").includes(name) ?? true)
    console.table(await withFolder((folder) => withServer((server) => measure(server, folder))));
}
