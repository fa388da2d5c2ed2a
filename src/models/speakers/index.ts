import type { Task } from "../../core/task.ts";
import type { Range } from "../../core/time.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Settings } from "../../runtime/settings.ts";
import { fetchModelFile, type PinnedFile } from "../download.ts";
import { ensureOnnxRuntime } from "../onnx-runtime.ts";

/** CAM++, trained on Chinese and English by Alibaba's 3D-Speaker. Its address is within ModelScope. */
export const SPEAKER_MODEL: PinnedFile = {
  url: "models/iic/speech_campplus_sv_zh_en_16k-common_advanced/resolve/v1.0.0/campplus_cn_en_common.pt",
  sha256: "92f29b94e6948786a26778c9e302525d185bb08c8b9f5252ed98776902840199",
};

/** A unit vector for each range of ticks in a file of 16 kHz floats. Those of one person point in much the same direction. */
export type SpeakerEmbedder = (
  soundFile: string,
  pieces: readonly Range[],
  task: Task,
) => Promise<Float32Array[]>;

export function speakerModelFile({ modelScope }: Settings): PinnedFile {
  return { ...SPEAKER_MODEL, url: `${modelScope.replace(/\/$/, "")}/${SPEAKER_MODEL.url}` };
}

export async function openSpeakerEmbedder(runtime: Runtime, task: Task): Promise<SpeakerEmbedder> {
  const { settings } = runtime;
  const worker = runtime.worker<typeof import("./embed.ts")>("models/speakers/embed.js");
  const modelPath = await fetchModelFile(speakerModelFile(settings), settings, task);
  const onnxRuntime = await ensureOnnxRuntime(settings, task);
  return (soundFile, pieces, call) =>
    worker.call("embed", { onnxRuntime, modelPath, soundFile, pieces }, call);
}
