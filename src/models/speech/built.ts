import { join } from "node:path";
import type { CheckpointFiles } from "./checkpoint.ts";

/** Raise it when the graphs or the stored config change, so that installed models are built again. */
export const BUILD_VERSION = 4;

/** What a family's `build.ts` is given. */
export interface BuildRequest {
  onnxRuntime: string;
  files: CheckpointFiles;
  /** Where to write. */
  folder: string;
}

/** The files of a model that is ready to run. */
export function builtFiles(folder: string): Record<"encoder" | "decoder" | "config" | "tokenizer", string> {
  return {
    encoder: join(folder, "encoder.onnx"),
    decoder: join(folder, "decoder.onnx"),
    config: join(folder, "config.json"),
    tokenizer: join(folder, "tokenizer.json"),
  };
}
