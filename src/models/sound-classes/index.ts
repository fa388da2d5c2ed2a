import type { Settings } from "../../core/settings.ts";
import type { Task } from "../../core/task.ts";
import { shippedFile } from "../../media/shipped.ts";
import { fetchModelFile, type PinnedFile } from "../download.ts";
import { onGithub } from "../github.ts";
import { ensureRuntime } from "../runtime.ts";
import { ModelWorker } from "../worker.ts";
import type { Heard } from "./classify.ts";

export const SOUND_MODEL: PinnedFile = {
  url: "tensorflow/tflite-support/f606e3f59240d71fd37d23316822ff0bd1d531ef/tensorflow_lite_support/cc/test/testdata/task/audio/yamnet_audio_classifier_with_metadata.tflite",
  sha256: "10c95ea3eb9a7bb4cb8bddf6feb023250381008177ac162ce169694d05c317de",
};

/** It soon makes room for Whisper, which runs next. */
const IDLE_SECONDS = 2;

const worker = new ModelWorker<typeof import("./classify.ts")>(
  shippedFile("dist/models/sound-classes/classify.js"),
  IDLE_SECONDS,
);

/** Says what is heard in each patch of the samples. */
export type SoundClassifier = (samples: Float32Array, task: Task) => Promise<Heard[]>;

export async function openSoundClassifier(settings: Settings, task: Task): Promise<SoundClassifier> {
  const modelPath = await fetchModelFile(onGithub(SOUND_MODEL, settings), settings, task);
  const runtime = await ensureRuntime(settings, task);
  return (samples, call) => worker.call("classify", { runtime, modelPath, samples }, call);
}
