import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { PARAKEET_CHECKPOINT } from "../parakeet/checkpoint.ts";
import { WHISPER_CHECKPOINTS } from "../whisper/checkpoints.ts";
import { type Checkpoint, FILE_NAMES } from "./checkpoint.ts";

export interface SpeechModel {
  /** The folder of `src/models` that builds and runs it. */
  family: "parakeet" | "whisper";
  checkpoint: Checkpoint;
}

export const ACCURATE: SpeechModel = { family: "parakeet", checkpoint: PARAKEET_CHECKPOINT };
/** It also tells Parakeet which language is spoken. */
export const FAST = whisper("openai/whisper-base");
/** For the languages that Parakeet lacks. Smaller sizes get too many of their words wrong to publish. */
export const MULTILINGUAL = whisper("openai/whisper-large-v3-turbo");

const NAMED = new Map([
  ["accurate", ACCURATE],
  ["parakeet", ACCURATE],
  [PARAKEET_CHECKPOINT.repo, ACCURATE],
  ["fast", FAST],
  ["turbo", MULTILINGUAL],
]);
const WHISPER_SIZE = /^(tiny|base|small|medium|large(-v\d)?(-turbo)?)(\.en)?$/;
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

/** The model that a name stands for: one of ours, a size of Whisper, or a Whisper on the hub. */
export function modelNamed(name: string): SpeechModel | undefined {
  const plain = name.trim().toLowerCase();
  if (WHISPER_SIZE.test(plain)) return whisper(`openai/whisper-${plain}`);
  return NAMED.get(plain) ?? (HUB_NAME.test(name) ? whisper(name) : undefined);
}

/** A name that a user gives. */
export const speechModelName = z
  .string()
  .refine(modelNamed, 'Give "accurate", "fast", a size of Whisper such as "small", or its name on the hub.');

/** The model that the `whisperModel` setting stands for. Unlike a tool's argument, it may be a folder. */
export function modelInSettings({ whisperModel }: { whisperModel: string }): SpeechModel {
  const isFolder = whisperModel.includes("/") && existsSync(join(whisperModel, FILE_NAMES.config));
  const named = isFolder ? undefined : modelNamed(whisperModel);
  return named ?? { family: "whisper", checkpoint: { folder: resolve(whisperModel) } };
}

/** A file name that changes whenever the weights do. */
export function modelId({ checkpoint }: SpeechModel): string {
  if ("repo" in checkpoint) return checkpoint.repo.replace("/", "--");
  const weights = join(checkpoint.folder, FILE_NAMES.weights);
  const facts = existsSync(weights) ? statSync(weights) : undefined;
  const hash = createHash("sha256").update(`${weights} ${facts?.size} ${facts?.mtimeMs}`);
  return `folder-${hash.digest("hex").slice(0, 16)}`;
}

function whisper(repo: string): SpeechModel {
  return {
    family: "whisper",
    checkpoint: WHISPER_CHECKPOINTS.find((pinned) => pinned.repo === repo) ?? { repo },
  };
}
