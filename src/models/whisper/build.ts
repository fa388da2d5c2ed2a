// Runs in a ModelWorker: turns a checkpoint into the graphs that we run.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import type { Task } from "../../core/task.ts";
import { Safetensors } from "../onnx/safetensors.ts";
import { type BuildRequest, builtFiles } from "../speech/built.ts";
import { readConfig } from "./config.ts";
import { decoderGraph } from "./decoder-graph.ts";
import { encoderGraph } from "./encoder-graph.ts";

export function build({ files, folder }: BuildRequest, task: Task): void {
  const config = readConfig(files);
  const weights = new Safetensors(files.weights);
  const built = builtFiles(folder);
  mkdirSync(folder);
  task.report(0, "Preparing Whisper");
  encoderGraph(weights, config).save(built.encoder);
  task.report(0.4, "Preparing Whisper");
  decoderGraph(weights, config).save(built.decoder);
  writeFileSync(built.config, JSON.stringify(config), { flush: true });
  copyFileSync(files.tokenizer, built.tokenizer);
}
