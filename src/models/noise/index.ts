import type { Task } from "../../core/task.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { fetchModelFile, type PinnedFile } from "../download.ts";
import { onGithub } from "../github.ts";
import { ensureOnnxRuntime } from "../onnx-runtime.ts";

/** DeepFilterNet3. */
export const NOISE_MODEL: PinnedFile = {
  url: "Rikorose/DeepFilterNet/84d57ec2c08fe08e68a13fb32a58cd7092060a0f/models/DeepFilterNet3_onnx.tar.gz",
  sha256: "c94d91f70911001c946e0fabb4aa9adc37045f45a03b56008cb0c8244cb63616",
};

const IDLE_SECONDS = 10;

/**
 * Takes the hum and the noise out of one or two channels at 48 kHz. Every sample stays in its place.
 * Each `copy` of the model runs on a core of its own.
 */
export async function denoise(
  runtime: Runtime,
  channels: Float32Array[],
  copy: number,
  task: Task,
): Promise<Float32Array[]> {
  const { settings } = runtime;
  const modelPath = await fetchModelFile(onGithub(NOISE_MODEL, settings), settings, task);
  const onnxRuntime = await ensureOnnxRuntime(settings, task);
  const worker = runtime.worker<typeof import("./denoise.ts")>("models/noise/denoise.js", IDLE_SECONDS, copy);
  return worker.call("denoise", { onnxRuntime, modelPath, channels }, task);
}
