// What reduce_noise and level_voices do to real recordings, through MCP:
//   npx tsx bench/voices.ts RECORDINGS [--seconds 300] [--only noise,levels,speed]
// RECORDINGS holds noisy/{clean,noisy}-NAME.flac, and read/SPEAKER-NAME.flac.
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { groupBy } from "../src/core/memo.ts";
import { mean } from "../src/core/numbers.ts";
import { SAMPLE_RATE } from "../src/core/time.ts";
import { ffmpeg, rounded, type Server, timed, withFolder, withServer } from "./harness.ts";
import {
  conversation,
  joined,
  loudness,
  partsOf,
  readSamples,
  rmsLevel,
  siSdr,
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

/** Each reader is the host of the next, who is 13 dB down. */
async function levels(server: Server, folder: string): Promise<object> {
  const readers = [...groupBy(filesIn("read"), (path) => /([^/\\-]*)-[^/\\]*$/.exec(path)?.[1]).values()];
  const voices = await Promise.all(readers.map((paths) => Promise.all(paths.slice(1, 5).map(readSamples))));
  const rows: Record<string, number>[] = [];
  for (const [index, host] of voices.entries()) {
    const talk = conversation([host, voices[(index + 1) % voices.length] ?? host], 13, 0.5);
    const source = await writeSamples(join(folder, `talk${index}.wav`), talk.samples);
    const after = await readSamples(await exported(server, folder, source, "level_voices"));
    const lufs = (samples: Float32Array, speaker: number): Promise<number> =>
      loudness(partsOf(samples, talk, speaker), join(folder, "part.raw"));
    const rms = (samples: Float32Array, speaker?: number): number =>
      rmsLevel(partsOf(samples, talk, speaker));
    rows.push({
      "gap in loudness, before": (await lufs(talk.samples, 0)) - (await lufs(talk.samples, 1)),
      "gap in loudness, after": Math.abs((await lufs(after, 0)) - (await lufs(after, 1))),
      "gap in RMS, after": Math.abs(rms(after, 0) - rms(after, 1)),
      "host's change": rms(after, 0) - rms(talk.samples, 0),
      "pauses' change": rms(after) - rms(talk.samples),
    });
  }
  return summary(rows);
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

for (const [name, measure] of Object.entries({ noise, levels, speed })) {
  if (values.only?.split(",").includes(name) ?? true)
    console.table(await withFolder((folder) => withServer((server) => measure(server, folder))));
}
