import { readFileSync } from "node:fs";
import { type Model, openRowwiseModel } from "../onnx/model.ts";
import { largestIn } from "../onnx/quantise.ts";
import { builtFiles } from "../speech/built.ts";
import { type Bias, search, type TimedToken } from "./search.ts";

/** A built Parakeet in memory. */
export interface Parakeet {
  graphs: Model[];
  /** The text of each token. */
  pieces: readonly string[];
  read(sound: Float32Array, bias: Bias): Promise<readonly TimedToken[]>;
}

/** Every window is brought to this peak, as the spectrogram's floor would swallow a very quiet one. */
const PEAK = 0.5;

export async function openParakeet(onnxRuntime: string, folder: string): Promise<Parakeet> {
  const files = builtFiles(folder);
  const encoder = await openRowwiseModel(onnxRuntime, files.encoder);
  const decoder = await openRowwiseModel(onnxRuntime, files.decoder);
  const vocabulary: Record<string, number> = JSON.parse(readFileSync(files.tokenizer, "utf8")).model.vocab;
  const pieces: string[] = [];
  for (const [piece, token] of Object.entries(vocabulary)) pieces[token] = piece.replace("▁", " ");
  return {
    graphs: [encoder, decoder],
    pieces,
    async read(sound, bias) {
      const gain = PEAK / Math.max(largestIn(sound, 0, sound.length), 1e-6);
      const samples = { data: sound.map((sample) => sample * gain), shape: [1, 1, sound.length] };
      return search(decoder, (await encoder.run({ samples })).floats("frames"), bias);
    },
  };
}
