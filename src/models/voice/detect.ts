// Runs in a ModelWorker.
import { clamp } from "../../core/numbers.ts";
import { type Model, openModel } from "../onnx/model.ts";
import { TICK_SAMPLES } from "../speech/ticks.ts";
import { levelled } from "./level.ts";

export interface VoiceRequest {
  onnxRuntime: string;
  modelPath: string;
  samples: Float32Array;
  ticks: number;
}

/** The model gives a frame for every 270 samples, and each frame hears 991. */
const FRAME_STEP = 270;
const FRAME_CENTRE = 495;

let model: Model | undefined;

export async function detect({
  onnxRuntime,
  modelPath,
  samples,
  ticks,
}: VoiceRequest): Promise<Float32Array> {
  // Most of it is a recurrent network, which gains nothing from more threads.
  model ??= await openModel(onnxRuntime, modelPath, 1);
  const data = new Float32Array(ticks * TICK_SAMPLES);
  data.set(levelled(samples));
  const outputs = await model.run({ input_values: { data, shape: [1, 1, data.length] } });
  // Log probabilities. Class 0 is "nobody", and the others are one or two of three speakers.
  const { data: scores, shape } = outputs.floats("logits");
  const [, frames = 0, classes = 0] = shape;
  return new Float32Array(Math.floor(samples.length / TICK_SAMPLES)).map((_, tick) => {
    const frame = Math.round(((tick + 0.5) * TICK_SAMPLES - FRAME_CENTRE) / FRAME_STEP);
    return 1 - Math.exp(scores[clamp(frame, 0, frames - 1) * classes] ?? 0);
  });
}
