// Runs in a ModelWorker.
import { dot } from "../../core/numbers.ts";
import type { Task } from "../../core/task.ts";
import type { Range } from "../../core/time.ts";
import { type Model, openModel } from "../onnx/model.ts";
import { readSound } from "../speech/recording.ts";
import { camGraph } from "./cam-graph.ts";
import { readCheckpoint } from "./checkpoint.ts";

export interface EmbedRequest {
  onnxRuntime: string;
  modelPath: string;
  /** Of 16 kHz mono floats. */
  soundFile: string;
  /** In ticks. */
  pieces: readonly Range[];
}

/** The level that each piece is brought to, so that a quiet one stays above the filterbank's floor. */
const RMS = 0.05;

let model: Model | undefined;

export async function embed(
  { onnxRuntime, modelPath, soundFile, pieces }: EmbedRequest,
  task: Task,
): Promise<Float32Array[]> {
  model ??= await openModel(onnxRuntime, camGraph(readCheckpoint(modelPath)));
  const embeddings: Float32Array[] = [];
  for (const piece of pieces) {
    const clip = readSound(soundFile, piece);
    const samples = { data: withLength(clip, RMS * Math.sqrt(clip.length)), shape: [1, 1, clip.length] };
    embeddings.push(withLength((await model.run({ samples })).floats("embedding").data, 1));
    task.report(embeddings.length / pieces.length, "Telling speakers apart");
  }
  return embeddings;
}

function withLength(vector: Float32Array, length: number): Float32Array {
  const scale = length / (Math.sqrt(dot(vector, vector)) || 1);
  return vector.map((value) => value * scale);
}
