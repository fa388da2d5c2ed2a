import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import { clamp } from "../../core/numbers.ts";
import type { Range } from "../../core/time.ts";
import { type Model, openModel, openRowwiseModel } from "../onnx/model.ts";
import { builtFiles } from "../speech/built.ts";
import { readSound } from "../speech/recording.ts";
import { Batch, type Reader } from "./batch.ts";
import { builtConfig, type WhisperConfig, WINDOW_STATES } from "./config.ts";
import { encoderInputs } from "./encoder-inputs.ts";

/** A built Whisper in memory. */
export interface Whisper {
  config: WhisperConfig;
  graphs: Model[];
  encode(text: string): number[];
  decode(tokens: number[]): string;
  /** Decodes windows of a sound file side by side, until none is under way and `next` has none. */
  readAll<W extends Range>(
    soundFile: string,
    next: () => W | undefined,
    read: (window: W) => Reader<void>,
  ): Promise<void>;
}

/** Spelt out, as the tokenizer's own declarations do not resolve under Node's module rules. */
interface TextCodec {
  encode(text: string, options: { add_special_tokens: boolean }): { ids: number[] };
  decode(tokens: number[], options: { clean_up_tokenization_spaces: boolean }): string;
}

/** The most memory for the keys and values of the windows being decoded. */
const BATCH_BYTES = 120e6;
const MOST_LANES = 6;

export async function openWhisper(onnxRuntime: string, folder: string): Promise<Whisper> {
  const files = builtFiles(folder);
  const config = builtConfig(folder);
  const encoder = await openRowwiseModel(onnxRuntime, files.encoder);
  const decoder = await openModel(onnxRuntime, files.decoder);
  const lanes = clamp(
    Math.floor(BATCH_BYTES / (2 * config.decoderLayers * config.width * WINDOW_STATES)),
    1,
    MOST_LANES,
  );
  // It is slow to set up, and naming a language does not need it.
  let codec: TextCodec | undefined;
  const tokenizer = (): TextCodec => {
    codec ??= new Tokenizer(JSON.parse(readFileSync(files.tokenizer, "utf8")), {}) as TextCodec;
    return codec;
  };
  return {
    config,
    graphs: [encoder, decoder],
    encode: (text) =>
      tokenizer()
        .encode(text, { add_special_tokens: false })
        .ids.filter((token) => token < config.tokens.end),
    decode: (tokens) => tokenizer().decode(tokens, { clean_up_tokenization_spaces: false }),
    async readAll(soundFile, next, read) {
      const batch = new Batch(decoder, config, lanes);
      for (;;) {
        const window = batch.isFull ? undefined : next();
        if (window)
          batch.add(await encoder.run(encoderInputs(readSound(soundFile, window), config)), read(window));
        else if (batch.isEmpty) return;
        else await batch.step();
      }
    },
  };
}
