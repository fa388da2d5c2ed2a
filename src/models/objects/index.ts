import { join } from "node:path";
import { areaOf, type Size } from "../../core/geometry.ts";
import { clamp } from "../../core/numbers.ts";
import type { Task } from "../../core/task.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { fetchModelFile, type HubFile } from "../download.ts";
import { installOnce } from "../install.ts";
import { ensureOnnxRuntime } from "../onnx-runtime.ts";
import type { Detector } from "./detection.ts";
import { CELL } from "./positions.ts";

const WEIGHTS: HubFile = {
  repo: "facebook/detr-resnet-50",
  revision: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
  path: "model.safetensors",
  sha256: "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
};

/** The file that is built from the weights. Raise its number when the graph changes. */
export const OBJECT_MODEL_NAME = "detr-resnet-50-1.onnx";

const MOST_CELLS_A_SIDE = 64;

/** A size of about `area` pixels and much the shape of `frame`, in whole cells. */
export function objectPictureSize(frame: Size, area: number): Size {
  const factor = Math.sqrt(area / areaOf(frame));
  const inCells = (side: number): number =>
    CELL * clamp(Math.round((side * factor) / CELL), 1, MOST_CELLS_A_SIDE);
  return { width: inCells(frame.width), height: inCells(frame.height) };
}

export async function openObjectDetector(runtime: Runtime, task: Task): Promise<Detector> {
  const { settings } = runtime;
  const worker = runtime.worker<typeof import("./detect.ts")>("models/objects/detect.js");
  const onnxRuntime = await ensureOnnxRuntime(settings, task);
  const built = join(settings.modelsFolder, "built", OBJECT_MODEL_NAME);
  const modelPath = await installOnce(built, task.signal, async (target) => {
    const weightsPath = await fetchModelFile(WEIGHTS, settings, task);
    await worker.call("build", { onnxRuntime, weightsPath, target }, task);
    // Building takes far more memory than detecting.
    worker.stop();
  });
  return (picture, call) => worker.call("detect", { onnxRuntime, modelPath, ...picture }, call);
}
