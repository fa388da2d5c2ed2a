// Words wrong and time, through MCP, beside faster-whisper.
// Usage: npm run build && npx tsx bench/speech.ts RECORDINGS_FOLDER [--python PYTHON] [--peers base,small]
//          [--models accurate,fast] [--every N] [--errors]
// The folder's manifest.json lists files under read/ and languages/, each with its duration and transcript.
// PYTHON has the packages in requirements.txt. --every takes each Nth recording, and --errors prints the mistakes.
import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { sum } from "../src/core/numbers.ts";
import { unwatched } from "../src/core/task.ts";
import { fetchCheckpoint } from "../src/models/speech/checkpoint.ts";
import { installSpeechModel } from "../src/models/speech/install.ts";
import { modelInSettings, type SpeechModel } from "../src/models/speech/models.ts";
import { Runtime } from "../src/runtime/runtime.ts";
import { readSettings } from "../src/runtime/settings.ts";
import { plainWords, wordErrors } from "../tests/support/speech.ts";
import { rounded, timed, withServer } from "./harness.ts";

interface Recording {
  file: string;
  duration: number;
  transcript: string;
}

/** `seconds` covers loading the model and decoding the files, but not downloading or converting it. */
interface Run {
  texts: string[];
  seconds: number;
}

const SETS = ["read", "languages"];
/** The recordings that thresholds were chosen on. */
const TUNED_ON = /^read\/(1688|2033)-|^languages\/.*-00[01]\./;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    python: { type: "string" },
    peers: { type: "string", default: "base,small" },
    models: { type: "string", default: "accurate,fast" },
    every: { type: "string", default: "1" },
    errors: { type: "boolean" },
  },
});
const [folder] = positionals;
if (!folder) throw new Error("Name a folder of recordings: npx tsx bench/speech.ts FOLDER");

const settings = readSettings();
const manifest: Recording[] = JSON.parse(await readFile(join(folder, "manifest.json"), "utf8"));
const recordings = manifest
  .filter(({ file }) => SETS.includes(dirname(file)) && !TUNED_ON.test(file))
  .filter((_, index) => index % Number(values.every) === 0);
const paths = recordings.map(({ file }) => resolve(folder, file));
const modelOf = (whisperModel: string): SpeechModel => modelInSettings({ whisperModel });
const namesIn = (list: string): string[] => list.split(",").filter(Boolean);

/** One call for each file, on a server with an empty cache. */
async function ours(speech_model: string): Promise<Run> {
  await installSpeechModel(modelOf(speech_model), new Runtime(settings), unwatched());
  return withServer(async ({ call }) => {
    const texts: string[] = [];
    const seconds = await timed(async () => {
      for (const path of paths) {
        await call("analyze_video", { path, speech_model, profile: "editing" });
        const { sentences } = await call<{ sentences: { text: string }[] }>("get_transcript", {
          source: path,
        });
        texts.push(sentences.map(({ text }) => text).join(" "));
      }
    });
    return { texts, seconds };
  });
}

/** It gets OpenAI's own weights, converted once into the models folder. */
async function fasterWhisper(python: string, size: string): Promise<Run> {
  const { weights } = await fetchCheckpoint(modelOf(size).checkpoint, settings, unwatched());
  const converted = join(settings.modelsFolder, "ctranslate2", size);
  const script = join(import.meta.dirname, "speech-peer.py");
  return JSON.parse((await execa(python, [script, dirname(weights), converted, ...paths])).stdout);
}

function figuresOf({ texts, seconds }: Run): Record<string, number | null> {
  const scored = recordings.map(({ file, transcript }, index) => {
    const text = texts[index] ?? "";
    return {
      file,
      transcript,
      text,
      errors: wordErrors(transcript, text),
      words: plainWords(transcript).length,
    };
  });
  for (const { file, transcript, text, errors } of values.errors ? scored : []) {
    if (errors > 0) console.log(`${file}: ${errors} wrong\n  said:  ${transcript}\n  heard: ${text}`);
  }
  const wrongIn = (set: string): [string, number] => {
    const own = scored.filter(({ file }) => dirname(file) === set);
    return [
      `${set}, % wrong`,
      (100 * sum(own.map(({ errors }) => errors))) / sum(own.map(({ words }) => words)),
    ];
  };
  const duration = sum(recordings.map(({ duration }) => duration));
  return rounded({
    ...Object.fromEntries(SETS.map(wrongIn)),
    seconds,
    "times real time": duration / seconds,
  });
}

const table: Record<string, object> = {};
for (const name of namesIn(values.models)) table[`reelwright ${name}`] = figuresOf(await ours(name));
const { python } = values;
if (python) {
  for (const size of namesIn(values.peers))
    table[`faster-whisper ${size}`] = figuresOf(await fasterWhisper(python, size));
}
console.log(
  `${recordings.length} recordings, ${Math.round(sum(recordings.map(({ duration }) => duration)))} s`,
);
console.table(table);
