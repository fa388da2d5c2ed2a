import { readFileSync } from "node:fs";
import { join } from "node:path";
import { vectorsIn } from "./shapes.ts";

/** A model that is ready to run. */
export interface Built {
  onnxRuntime: string;
  folder: string;
}

export function builtFiles(folder: string): Record<"picture" | "text" | "tokenizer" | "labels", string> {
  return {
    picture: join(folder, "picture.onnx"),
    text: join(folder, "text.onnx"),
    tokenizer: join(folder, "tokenizer.json"),
    /** The vector of each of `LABELS`, as floats. */
    labels: join(folder, "labels.f32"),
  };
}

/** The vector of each of `LABELS`. */
export function labelVectors(folder: string): Float32Array[] {
  return vectorsIn(new Float32Array(new Uint8Array(readFileSync(builtFiles(folder).labels)).buffer));
}
