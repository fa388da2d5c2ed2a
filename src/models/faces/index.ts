import { evenSize, type Size, within } from "../../core/geometry.ts";
import type { Task } from "../../core/task.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { fetchModelFile, type PinnedFile } from "../download.ts";
import { onGithub } from "../github.ts";
import type { Detector, DetectorFiles } from "../objects/detection.ts";
import { ensureOnnxRuntime } from "../onnx-runtime.ts";

export const FACE_MODEL: PinnedFile = {
  url: "ShiqiYu/libfacedetection.train/0047ac24afb1a50a0c6105001c89d1b5b805dbf1/onnx/yunet_n_dynamic.onnx",
  sha256: "104ee26c71d5c270ce79a6b3dced91c91013260d29a6bf18f9296c5b8c4c2b12",
};

/** At this size the detector finds faces down to about a fiftieth of the picture's longer side. */
export function facePictureSize(frame: Size): Size {
  return evenSize(within(frame, 640));
}

/** Below this score, a detection is seldom a face. */
export const LIKELY_FACE_SCORE = 0.5;
/** Below this score, a detection is as likely to be a wheel or a fist. */
export const SURE_FACE_SCORE = 0.75;

/** Where the model and its runtime are, once they have been fetched. */
export async function faceModelFiles({ settings }: Runtime, task: Task): Promise<DetectorFiles> {
  const modelPath = await fetchModelFile(onGithub(FACE_MODEL, settings), settings, task);
  return { modelPath, onnxRuntime: await ensureOnnxRuntime(settings, task) };
}

export async function openFaceDetector(runtime: Runtime, task: Task): Promise<Detector> {
  const worker = runtime.worker<typeof import("./yunet.ts")>("models/faces/yunet.js");
  const files = await faceModelFiles(runtime, task);
  return (picture, call) =>
    worker.call("detect", { ...files, leastScore: LIKELY_FACE_SCORE, ...picture }, call);
}
