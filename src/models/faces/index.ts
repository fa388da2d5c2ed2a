import { evenSize, type Size, within } from "../../core/geometry.ts";
import type { Settings } from "../../core/settings.ts";
import type { Task } from "../../core/task.ts";
import { shippedFile } from "../../media/shipped.ts";
import { fetchModelFile, type PinnedFile } from "../download.ts";
import { onGithub } from "../github.ts";
import type { Detector } from "../objects/detection.ts";
import { ensureRuntime } from "../runtime.ts";
import { ModelWorker } from "../worker.ts";

export const FACE_MODEL: PinnedFile = {
  url: "ShiqiYu/libfacedetection.train/0047ac24afb1a50a0c6105001c89d1b5b805dbf1/onnx/yunet_n_dynamic.onnx",
  sha256: "104ee26c71d5c270ce79a6b3dced91c91013260d29a6bf18f9296c5b8c4c2b12",
};

/** At this size the detector finds faces down to about a fiftieth of the picture's longer side. */
export function facePictureSize(frame: Size): Size {
  return evenSize(within(frame, 640));
}

/** Below this score, a detection is as likely to be a wheel or a fist. */
export const SURE_FACE_SCORE = 0.75;

const worker = new ModelWorker<typeof import("./yunet.ts")>(shippedFile("dist/models/faces/yunet.js"));

export async function openFaceDetector(settings: Settings, task: Task): Promise<Detector> {
  const modelPath = await fetchModelFile(onGithub(FACE_MODEL, settings), settings, task);
  const runtime = await ensureRuntime(settings, task);
  return (picture, call) => worker.call("detect", { runtime, modelPath, ...picture }, call);
}
