import { existsSync } from "node:fs";
import prettyBytes from "pretty-bytes";
import { Findings } from "../core/findings.ts";
import type { Problem } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { divide } from "../core/task.ts";
import { findModelFile } from "../models/download.ts";
import { EMBEDDING_MODEL, openEmbedder } from "../models/embeddings/index.ts";
import { type ModelDownload, megabytesOf } from "../models/model-download.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Settings } from "../runtime/settings.ts";
import { STAGES } from "./stages/index.ts";

const searchModel: ModelDownload = {
  name: () => "Search model",
  megabytes: 24,
  find: (settings) => findModelFile(EMBEDDING_MODEL, settings),
  fetch: openEmbedder,
};

/** The models that analysis and search use, each with what it is for. */
export const MODELS: readonly (ModelDownload & { purpose: string })[] = [
  ...STAGES.flatMap(({ name, model }) => (model ? { ...model, purpose: name } : [])),
  { ...searchModel, purpose: "search" },
];

/** The models that are still to be downloaded, each with its size. */
export async function pendingDownloads(settings: Settings): Promise<string[]> {
  const sizes = await Promise.all(
    MODELS.map(async (model) => {
      const path = await model.find(settings);
      const size = path && existsSync(path) ? undefined : downloadSize(model, settings);
      return size ? [`${model.name(settings)}: ${size}`] : [];
    }),
  );
  return sizes.flat();
}

/** Such as "2.8 GB". Undefined if it is not known, or nothing is left to fetch. */
export function downloadSize(model: ModelDownload, settings: Settings): string | undefined {
  const megabytes = megabytesOf(model, settings);
  return megabytes > 0 ? prettyBytes(megabytes * 1e6) : undefined;
}

/** Fetches the models that analysis and search use. Returns why any could not be had. */
export async function fetchModels(runtime: Runtime, task: Task): Promise<Problem[]> {
  const findings = new Findings();
  const part = divide(
    task,
    MODELS.map((model) => megabytesOf(model, runtime.settings)),
  );
  for (const [index, { purpose, fetch }] of MODELS.entries()) {
    await findings.attempt({ field: purpose }, async () => void (await fetch(runtime, part(index))));
    part(index).report(1);
  }
  return findings.errors;
}
