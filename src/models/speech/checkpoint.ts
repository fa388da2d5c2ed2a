import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { Failure } from "../../core/problem.ts";
import { divide, type Task } from "../../core/task.ts";
import type { Settings } from "../../runtime/settings.ts";
import { fetchModelFile } from "../download.ts";

/** The files of a Whisper model as the Transformers library saves it. */
const FILE_NAMES = {
  config: "config.json",
  generation: "generation_config.json",
  tokenizer: "tokenizer.json",
  weights: "model.safetensors",
};

export type CheckpointFiles = typeof FILE_NAMES;

export type Checkpoint = { folder: string } | { repo: string; revision?: string; digests?: CheckpointFiles };

const TOKENIZER_DIGEST = "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566";

const PINNED = [
  {
    repo: "openai/whisper-tiny",
    revision: "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    digests: {
      config: "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
      generation: "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
      tokenizer: TOKENIZER_DIGEST,
      weights: "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    },
  },
  {
    repo: "openai/whisper-base",
    revision: "e37978b90ca9030d5170a5c07aadb050351a65bb",
    digests: {
      config: "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
      generation: "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
      tokenizer: TOKENIZER_DIGEST,
      weights: "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    },
  },
  {
    repo: "openai/whisper-small",
    revision: "973afd24965f72e36ca33b3055d56a652f456b4d",
    digests: {
      config: "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4",
      generation: "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
      tokenizer: TOKENIZER_DIGEST,
      weights: "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    },
  },
];

const SIZE = /^(tiny|base|small|medium|large(-v\d)?(-turbo)?)(\.en)?$/;
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

/** What the `whisperModel` setting means. */
export function checkpointOf(name: string): Checkpoint {
  const repo = SIZE.test(name) ? `openai/whisper-${name}` : name;
  if (!HUB_NAME.test(repo) || existsSync(join(repo, FILE_NAMES.config))) return { folder: resolve(name) };
  return PINNED.find((pinned) => pinned.repo === repo) ?? { repo };
}

/** A file name that changes whenever the weights do. */
export function checkpointId(checkpoint: Checkpoint): string {
  if ("repo" in checkpoint) return checkpoint.repo.replace("/", "--");
  const weights = join(checkpoint.folder, FILE_NAMES.weights);
  const facts = existsSync(weights) ? statSync(weights) : undefined;
  const hash = createHash("sha256").update(`${weights} ${facts?.size} ${facts?.mtimeMs}`);
  return `folder-${hash.digest("hex").slice(0, 16)}`;
}

export async function fetchCheckpoint(
  checkpoint: Checkpoint,
  settings: Settings,
  task: Task,
): Promise<CheckpointFiles> {
  const part = divide(task, [0, 0, 1, 99]);
  const pathOf = async (role: keyof CheckpointFiles, index: number): Promise<string> => {
    const path = FILE_NAMES[role];
    if ("folder" in checkpoint) return localFile(checkpoint.folder, path);
    const { repo, revision, digests } = checkpoint;
    return fetchModelFile({ repo, revision, path, sha256: digests?.[role] }, settings, part(index));
  };
  return {
    config: await pathOf("config", 0),
    generation: await pathOf("generation", 1),
    tokenizer: await pathOf("tokenizer", 2),
    weights: await pathOf("weights", 3),
  };
}

function localFile(folder: string, name: string): string {
  if (existsSync(join(folder, name))) return join(folder, name);
  throw new Failure(
    "model_unusable",
    `There is no ${name} in ${folder}. Set REELWRIGHT_WHISPER_MODEL to tiny, base, small, a hub name, or a folder with ${Object.values(FILE_NAMES).join(", ")}.`,
    { value: folder },
  );
}
