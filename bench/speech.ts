// Compares our Whisper with openai-whisper and faster-whisper: same weights, greedy decoding, word times.
// Usage: npm run build && npx tsx bench/speech.ts CORPUS_FOLDER [--python PYTHON] [--model base]
// PYTHON is an interpreter with the packages that speech-peer.py names. Without it, only ours runs.
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { openSource } from "../src/analysis/open-source.ts";
import { findSpeech } from "../src/analysis/speech.ts";
import { quantile, roundTo, sum } from "../src/core/numbers.ts";
import { textOf, type Word } from "../src/core/speech.ts";
import { unwatched } from "../src/core/task.ts";
import { checkpointOf, fetchCheckpoint } from "../src/models/speech/checkpoint.ts";
import { installWhisper } from "../src/models/whisper/index.ts";
import { Runtime } from "../src/runtime/runtime.ts";
import { readSettings } from "../src/runtime/settings.ts";
import { shippedFile } from "../src/runtime/shipped.ts";
import { edgeErrors, pcmOf, plainWords, spokenFixture, wordErrors } from "../tests/support/speech.ts";
import { withFolder } from "./harness.ts";

interface Recording {
  file: string;
  /** What is said, where that is known: an empty text for music. */
  text?: string;
  words?: Word[];
}

interface Result {
  words: Word[];
  seconds: number;
}

const PEERS = ["openai-whisper", "faster-whisper", "faster-whisper-batched"];

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { python: { type: "string" }, model: { type: "string", default: "base" } },
});
const [corpus] = positionals;
const { python, model: whisperModel } = values;
if (!corpus) throw new Error("Usage: bench/speech.ts CORPUS_FOLDER [--python PYTHON] [--model base]");
const settings = { ...readSettings(), whisperModel };

const manifest: { file: string; transcript?: string }[] = JSON.parse(
  await readFile(join(corpus, "manifest.json"), "utf8"),
);
const warmUp: Recording = { file: spokenFixture("speech").file };
const long: Recording = { file: join(corpus, "speech/cc-narration-3min.mp4") };
const timed: Recording = spokenFixture("speech-hesitant");
const music: Recording = { file: join(corpus, "music/vibe-ace.ogg") };
const read: Recording[] = manifest
  .filter(({ transcript }) => /^[ -~]+$/.test(transcript ?? ""))
  .map(({ file, transcript }) => ({ file: join(corpus, file), text: transcript }));
const recordings = [warmUp, long, timed, music, ...read];

/** Decoding the file and the voice detector count, as no transcript is made without them. */
async function ours(runtime: Runtime): Promise<Result[]> {
  const results: Result[] = [];
  for (const { file } of recordings) {
    const source = await openSource(runtime, file, unwatched());
    const began = performance.now();
    const { words } = await findSpeech(runtime, source, {}, unwatched());
    results.push({ words, seconds: (performance.now() - began) / 1000 });
  }
  return results;
}

function summarise(results: Result[]): Record<string, number> {
  const of = (recording: Recording): Result =>
    results[recordings.indexOf(recording)] ?? { words: [], seconds: 0 };
  const errors = sum(read.map((recording) => wordErrors(recording.text ?? "", textOf(of(recording).words))));
  const edges = edgeErrors(timed.words ?? [], of(timed).words);
  return {
    "3-minute talk, s": roundTo(of(long).seconds, 2),
    "short clips, s": roundTo(sum(read.map((recording) => of(recording).seconds)), 2),
    "word errors, %": roundTo((100 * errors) / sum(read.map(({ text = "" }) => plainWords(text).length)), 1),
    "median edge, ms": Math.round(1000 * quantile(edges, 0.5)),
    "90% edge, ms": Math.round(1000 * quantile(edges, 0.9)),
    "words over music": of(music).words.length,
  };
}

await withFolder(async (scratch) => {
  const runtime = new Runtime({ ...settings, cacheFolder: join(scratch, "cache") });
  await installWhisper(runtime, unwatched());
  const checkpoint = dirname(
    (await fetchCheckpoint(checkpointOf(whisperModel), settings, unwatched())).weights,
  );
  const pcmFiles = await Promise.all(recordings.map(({ file }) => pcmOf(scratch, "-i", file)));
  const table = { reelwright: summarise(await ours(runtime)) };
  for (const peer of python ? PEERS : []) {
    const script = shippedFile("bench/speech-peer.py");
    const { stdout } = await execa`${python} ${script} ${peer} ${checkpoint} ${scratch} ${pcmFiles}`;
    Object.assign(table, { [peer]: summarise(JSON.parse(stdout)) });
  }
  console.table(table);
});
