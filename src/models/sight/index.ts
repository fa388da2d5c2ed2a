// SigLIP 2 gives pictures and texts unit vectors, whose dot product is large where the text describes the picture.
import { existsSync } from "node:fs";
import { join } from "node:path";
import prettyBytes from "pretty-bytes";
import { divide, type Task } from "../../core/task.ts";
import type { ModelWorker } from "../../runtime/model-worker.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Settings } from "../../runtime/settings.ts";
import { fetchModelFile, type HubFile } from "../download.ts";
import { installOnce } from "../install.ts";
import type { ModelDownload } from "../model-download.ts";
import { ensureOnnxRuntime } from "../onnx-runtime.ts";
import type { Built } from "./built.ts";
import type { EmbeddedPicture } from "./picture.ts";

const SIGLIP = {
  repo: "google/siglip2-base-patch16-224",
  revision: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
};

const WEIGHTS: HubFile = {
  ...SIGLIP,
  path: "model.safetensors",
  sha256: "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
};

const TOKENIZER: HubFile = {
  ...SIGLIP,
  path: "tokenizer.json",
  sha256: "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
};

/** The folder that is built from the weights. Raise its number when the graphs or the labels change. */
export const SIGHT_MODEL_NAME = "siglip2-base-patch16-224-2";

const MEGABYTES = 1535;
/** An agent thinks for a while between searches, and the tokenizer takes seconds to load. */
const TEXT_IDLE_SECONDS = 600;

export const SIGHT_MODEL: ModelDownload = {
  name: () => "Picture model",
  megabytes: megabytesToFetch,
  find: builtFolder,
  fetch: installSightModel,
};

export function hasSightModel(settings: Settings): boolean {
  return existsSync(builtFolder(settings));
}

/** Fetches and builds the model, unless that has been done. */
export async function installSightModel(runtime: Runtime, task: Task): Promise<Built> {
  const { settings } = runtime;
  const megabytes = megabytesToFetch(settings);
  if (megabytes > 0) task.report(0, `Downloading the picture model: ${prettyBytes(megabytes * 1e6)}, once`);
  const part = divide(task, [1, 1, 30, 8]);
  const onnxRuntime = await ensureOnnxRuntime(settings, part(0));
  const folder = await installOnce(builtFolder(settings), task.signal, async (draft) => {
    const tokenizerPath = await fetchModelFile(TOKENIZER, settings, part(1));
    const weightsPath = await fetchModelFile(WEIGHTS, settings, part(2));
    const builder = runtime.worker<typeof import("./build.ts")>("models/sight/build.js");
    // Building takes far more memory than searching.
    await builder
      .call("build", { onnxRuntime, folder: draft, weightsPath, tokenizerPath }, part(3))
      .finally(() => builder.stop());
  });
  return { onnxRuntime, folder };
}

/** `pixels` are RGB, of the size `PICTURE`. */
export function embedPicture(
  runtime: Runtime,
  model: Built,
  pixels: Uint8Array,
  task: Task,
): Promise<EmbeddedPicture> {
  const worker = runtime.worker<typeof import("./picture.ts")>("models/sight/picture.js");
  return worker.call("embedPicture", { ...model, pixels }, task);
}

/** The vector that pictures are searched with. It is shorter than a unit. */
export function embedDescription(
  runtime: Runtime,
  model: Built,
  text: string,
  task: Task,
): Promise<Float32Array> {
  return textWorker(runtime).call("embedDescription", { ...model, text }, task);
}

export function embedText(runtime: Runtime, model: Built, text: string, task: Task): Promise<Float32Array> {
  return textWorker(runtime).call("embedText", { ...model, text }, task);
}

function textWorker(runtime: Runtime): ModelWorker<typeof import("./text.ts")> {
  return runtime.worker("models/sight/text.js", TEXT_IDLE_SECONDS);
}

function builtFolder({ modelsFolder }: Settings): string {
  return join(modelsFolder, "built", SIGHT_MODEL_NAME);
}

function megabytesToFetch(settings: Settings): number {
  const isThere =
    hasSightModel(settings) || existsSync(join(settings.modelsFolder, WEIGHTS.repo, WEIGHTS.path));
  return isThere ? 0 : MEGABYTES;
}
