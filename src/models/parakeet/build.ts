// Runs in a ModelWorker: turns a checkpoint into the graphs that we run.
import { copyFileSync, mkdirSync } from "node:fs";
import type { Task } from "../../core/task.ts";
import { Safetensors } from "../onnx/safetensors.ts";
import { type BuildRequest, builtFiles } from "../speech/built.ts";
import { decoderGraph } from "./decoder-graph.ts";
import { encoderGraph } from "./encoder-graph.ts";

export async function build({ onnxRuntime, files, folder }: BuildRequest, task: Task): Promise<void> {
  const weights = new Safetensors(files.weights);
  const built = builtFiles(folder);
  mkdirSync(folder);
  const encoder = await encoderGraph(weights, onnxRuntime, (fraction) =>
    task.report(fraction, "Preparing Parakeet"),
  );
  encoder.save(built.encoder);
  decoderGraph(weights).save(built.decoder);
  copyFileSync(files.tokenizer, built.tokenizer);
}
