import { readFileSync } from "node:fs";
import { type Model, openRowwiseModel } from "../onnx/model.ts";
import { largestIn } from "../onnx/quantise.ts";
import { builtFiles } from "../speech/built.ts";
import { TICK_SAMPLES } from "../speech/ticks.ts";
import { FRAME_TICKS } from "./config.ts";
import { type Bias, search, type TimedToken } from "./search.ts";

/** A built Parakeet in memory. */
export interface Parakeet {
  graphs: Model[];
  /** The text of each token. */
  pieces: readonly string[];
  /** `margin` is how many frames of silence go on either side. Tokens are timed without them. */
  read(sound: Float32Array, bias: Bias, margin: number): Promise<readonly TimedToken[]>;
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
    async read(sound, bias, margin) {
      const gain = PEAK / Math.max(largestIn(sound, 0, sound.length), 1e-6);
      const offset = margin * FRAME_TICKS * TICK_SAMPLES;
      const data = new Float32Array(sound.length + 2 * offset);
      data.set(
        sound.map((sample) => sample * gain),
        offset,
      );
      const encoded = await encoder.run({ samples: { data, shape: [1, 1, data.length] } });
      const tokens = await search(decoder, encoded.floats("frames"), bias);
      return tokens.map((token) => ({ ...token, frame: Math.max(token.frame - margin, 0) }));
    },
  };
}
