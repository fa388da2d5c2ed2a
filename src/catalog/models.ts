import { Findings } from "../core/findings.ts";
import type { Problem } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { divide } from "../core/task.ts";
import { findModelFile } from "../models/download.ts";
import { EMBEDDING_MODEL, openEmbedder } from "../models/embeddings/index.ts";
import type { ModelDownload } from "../models/model-download.ts";
import type { Runtime } from "../runtime/runtime.ts";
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

/** Fetches the models that analysis and search use. Returns why any could not be had. */
export async function fetchModels(runtime: Runtime, task: Task): Promise<Problem[]> {
  const findings = new Findings();
  const part = divide(
    task,
    MODELS.map(({ megabytes }) => megabytes),
  );
  for (const [index, { purpose, fetch }] of MODELS.entries()) {
    await findings.attempt({ field: purpose }, async () => void (await fetch(runtime, part(index))));
    part(index).report(1);
  }
  return findings.errors;
}
