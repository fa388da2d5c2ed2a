import { existsSync } from "node:fs";
import { join } from "node:path";
import prettyBytes from "pretty-bytes";
import { divide, type Task } from "../../core/task.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Settings } from "../../runtime/settings.ts";
import { installOnce } from "../install.ts";
import { ensureOnnxRuntime } from "../onnx-runtime.ts";
import { BUILD_VERSION, type BuildRequest } from "./built.ts";
import { FILE_NAMES, fetchCheckpoint } from "./checkpoint.ts";
import { FAST, modelId, type SpeechModel } from "./models.ts";

/** Where a model is once it is ready to run. */
export function builtFolder(model: SpeechModel, { modelsFolder }: Settings): string {
  return join(modelsFolder, "built", `${modelId(model)}-${BUILD_VERSION}`);
}

/** The Whisper that names languages and short sounds for a model. */
export function whisperFor(model: SpeechModel): SpeechModel {
  return model.family === "whisper" ? model : FAST;
}

/** The models that are not built yet, of those that one needs in order to run. */
export function missingFor(model: SpeechModel, settings: Settings): SpeechModel[] {
  return [...new Set([whisperFor(model), model])].filter(
    (needed) => !existsSync(builtFolder(needed, settings)),
  );
}

/** How much must be downloaded before a model can run. It is known only for pinned models. */
export function megabytesToFetch(model: SpeechModel, settings: Settings): number {
  const isFetched = (repo: string): boolean =>
    existsSync(join(settings.modelsFolder, repo, FILE_NAMES.weights));
  return missingFor(model, settings).reduce(
    (total, { checkpoint }) =>
      total + ("repo" in checkpoint && !isFetched(checkpoint.repo) ? (checkpoint.megabytes ?? 0) : 0),
    0,
  );
}

/** Fetches and builds whatever a model lacks. Returns where ONNX Runtime is. */
export async function installSpeechModel(model: SpeechModel, runtime: Runtime, task: Task): Promise<string> {
  const { settings } = runtime;
  const megabytes = megabytesToFetch(model, settings);
  if (megabytes > 0) task.report(0, `Downloading speech models: ${prettyBytes(megabytes * 1e6)}, once`);
  const missing = missingFor(model, settings);
  const part = divide(task, [
    100,
    ...missing.map(({ checkpoint }) => ("repo" in checkpoint && checkpoint.megabytes) || 1000),
  ]);
  const onnxRuntime = await ensureOnnxRuntime(settings, part(0));
  for (const [index, needed] of missing.entries()) {
    const step = divide(part(index + 1), [4, 1]);
    await installOnce(builtFolder(needed, settings), task.signal, async (folder) => {
      const files = await fetchCheckpoint(needed.checkpoint, settings, step(0));
      const builder = runtime.worker<Builder>(`models/${needed.family}/build.js`, 0);
      await builder.call("build", { onnxRuntime, files, folder }, step(1));
    });
  }
  task.report(1);
  return onnxRuntime;
}

interface Builder {
  build(request: BuildRequest, task: Task): unknown;
}
