import { existsSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../core/problem.ts";
import { type Task, unwatched } from "../../core/task.ts";
import type { Settings } from "../../runtime/settings.ts";
import { fetchModelFile } from "../download.ts";

/** The files of a model as the Transformers library saves it. */
export const FILE_NAMES = {
  config: "config.json",
  generation: "generation_config.json",
  tokenizer: "tokenizer.json",
  weights: "model.safetensors",
};

/** The path of each. */
export type CheckpointFiles = typeof FILE_NAMES;

export interface HubCheckpoint {
  repo: string;
  /** These are known for a model that is pinned. */
  revision?: string;
  megabytes?: number;
  digests?: CheckpointFiles;
}

export type Checkpoint = HubCheckpoint | { folder: string };

export async function fetchCheckpoint(
  checkpoint: Checkpoint,
  settings: Settings,
  task: Task,
): Promise<CheckpointFiles> {
  const pathOf = async (role: keyof CheckpointFiles): Promise<string> => {
    const path = FILE_NAMES[role];
    if ("folder" in checkpoint) return localFile(checkpoint.folder, path);
    const { repo, revision, digests } = checkpoint;
    const watched = role === "weights" ? task : unwatched(task.signal);
    return fetchModelFile({ repo, revision, path, sha256: digests?.[role] }, settings, watched);
  };
  return {
    config: await pathOf("config"),
    generation: await pathOf("generation"),
    tokenizer: await pathOf("tokenizer"),
    weights: await pathOf("weights"),
  };
}

function localFile(folder: string, name: string): string {
  if (existsSync(join(folder, name))) return join(folder, name);
  throw new Failure(
    "model_unusable",
    `There is no ${name} in ${folder}. Set REELWRIGHT_WHISPER_MODEL to accurate, fast, a size of Whisper, a hub name, or a folder with ${Object.values(FILE_NAMES).join(", ")}.`,
    { value: folder },
  );
}
