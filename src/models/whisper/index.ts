import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Transcript } from "../../core/speech.ts";
import { divide, type Task } from "../../core/task.ts";
import type { Range } from "../../core/time.ts";
import type { ModelWorker } from "../../runtime/model-worker.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Settings } from "../../runtime/settings.ts";
import { installOnce } from "../install.ts";
import { ensureOnnxRuntime } from "../onnx-runtime.ts";
import { BUILD_VERSION, builtFiles } from "../speech/built.ts";
import { checkpointId, checkpointOf, fetchCheckpoint } from "../speech/checkpoint.ts";
import { chinesePrimer, whisperLanguage } from "../speech/languages.ts";
import type { Listening } from "../speech/unread.ts";
import type { WhisperConfig } from "./config.ts";
import type { Guess, ListenRequest } from "./listen.ts";

export interface SpeechRequest {
  /** Raw 16 kHz mono s16le samples. */
  pcmFile: string;
  /** A code or a name, such as "en", "en-US" or "English". Detected when left out. */
  language?: string | undefined;
  /** Names and terms, spelt as they should be written. The most important go first. */
  vocabulary?: readonly string[] | undefined;
}

/** Raise it when the same model would give other words or times, so that cached transcripts are redone. */
const METHOD_VERSION = 3;

/** The words of a recording, with their times. Installs the model first if need be. */
export async function transcribe(
  request: SpeechRequest & Omit<Listening, "power">,
  runtime: Runtime,
  task: Task,
): Promise<Transcript> {
  const part = divide(task, [existsSync(builtFolder(runtime.settings)) ? 0 : 1, 1]);
  const { voiced, vowels } = request;
  const prepared = await prepare(request, runtime, part(0));
  return listenerOf(runtime).call("listen", { ...prepared, voiced, vowels }, part(1));
}

/** What Whisper writes for each of some short ranges of ticks, when it hears nothing else. */
export async function readAlone(
  request: SpeechRequest,
  sounds: readonly Range[],
  runtime: Runtime,
  task: Task,
): Promise<Guess[]> {
  return listenerOf(runtime).call("readAlone", { ...(await prepare(request, runtime, task)), sounds }, task);
}

function listenerOf(runtime: Runtime): ModelWorker<typeof import("./listen.ts")> {
  return runtime.worker("models/whisper/listen.js");
}

async function prepare(request: SpeechRequest, runtime: Runtime, task: Task): Promise<ListenRequest> {
  const { onnxRuntime, folder } = await installWhisper(runtime, task);
  const config: WhisperConfig = JSON.parse(readFileSync(builtFiles(folder).config, "utf8"));
  const known = Object.keys(config.languages);
  const language = request.language
    ? whisperLanguage(request.language, known.length ? known : ["en"])
    : undefined;
  const vocabulary = (request.vocabulary ?? []).map((term) => term.trim()).filter(Boolean);
  return {
    onnxRuntime,
    folder,
    config,
    pcmFile: request.pcmFile,
    language,
    vocabulary,
    chinesePrimer: chinesePrimer(request.language),
  };
}

/** Fetches whatever is missing of ONNX Runtime and the chosen model, and says where they are. */
export async function installWhisper(
  runtime: Runtime,
  task: Task,
): Promise<{ onnxRuntime: string; folder: string }> {
  const { settings } = runtime;
  const part = divide(task, [1, 8, 1]);
  const onnxRuntime = await ensureOnnxRuntime(settings, part(0));
  const folder = await installOnce(builtFolder(settings), task.signal, async (draft) => {
    const files = await fetchCheckpoint(checkpointOf(settings.whisperModel), settings, part(1));
    const builder = runtime.worker<typeof import("./build.ts")>("models/whisper/build.js", 0);
    await builder.call("build", { files, folder: draft }, part(2));
  });
  task.report(1);
  return { onnxRuntime, folder };
}

/** Differs whenever the same recording could get another transcript. For cache keys. */
export function whisperIdentity(settings: Settings): string {
  return `${basename(builtFolder(settings))}.${METHOD_VERSION}`;
}

/** Where the chosen model is once it is ready to run. */
export function builtFolder({ modelsFolder, whisperModel }: Settings): string {
  return join(modelsFolder, "built", `${checkpointId(checkpointOf(whisperModel))}-${BUILD_VERSION}`);
}
