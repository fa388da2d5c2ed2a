import { readFileSync } from "node:fs";
import { z } from "zod";
import { messageOf } from "../../core/problem.ts";
import { unusableModel } from "../onnx/model.ts";
import { builtFiles } from "../speech/built.ts";
import type { CheckpointFiles } from "../speech/checkpoint.ts";
import { WINDOW_TICKS } from "../speech/ticks.ts";

/** The encoder gives one state for every second tick. */
export const STATE_TICKS = 2;
export const WINDOW_STATES = WINDOW_TICKS / STATE_TICKS;
export const HEAD_WIDTH = 64;
export const SCORE_SCALE = HEAD_WIDTH ** -0.5;

const TINY_WIDTH = 384;

const Architecture = z.object({
  model_type: z.literal("whisper"),
  d_model: z.int(),
  num_mel_bins: z.int(),
  encoder_layers: z.int(),
  decoder_layers: z.int(),
  max_target_positions: z.int(),
  vocab_size: z.int(),
});

const Generation = z.object({
  decoder_start_token_id: z.int(),
  eos_token_id: z.int(),
  no_timestamps_token_id: z.int(),
  suppress_tokens: z.array(z.int()).nullish(),
  /** `[layer, head]` pairs whose attention follows the speech. */
  alignment_heads: z.array(z.tuple([z.int(), z.int()])).min(1),
  /** English-only models have none. */
  lang_to_id: z.record(z.string(), z.int()).nullish(),
});

export interface WhisperConfig {
  width: number;
  heads: number;
  melBins: number;
  encoderLayers: number;
  decoderLayers: number;
  mostTokens: number;
  vocabularySize: number;
  alignmentHeads: [layer: number, head: number][];
  /** How many ticks early those heads look, as measured on speech with known word times. */
  attentionLead: number;
  /** Text tokens that describe sounds or speakers, such as brackets and musical notes. */
  unspokenTokens: number[];
  /** Text tokens are those below `end`. */
  tokens: Record<"end" | "start" | "transcribe" | "context" | "noSpeech" | "noTimestamps", number>;
  /** The token of each language code. */
  languages: Record<string, number>;
}

export function readConfig(files: CheckpointFiles): WhisperConfig {
  const architecture = readJson(files.config, Architecture);
  const generation = readJson(files.generation, Generation);
  const { d_model: width, decoder_layers: decoderLayers } = architecture;
  const { eos_token_id: end, no_timestamps_token_id: noTimestamps } = generation;
  const languages = Object.entries(generation.lang_to_id ?? {});
  return {
    width,
    heads: width / HEAD_WIDTH,
    melBins: architecture.num_mel_bins,
    encoderLayers: architecture.encoder_layers,
    decoderLayers,
    mostTokens: architecture.max_target_positions,
    vocabularySize: architecture.vocab_size,
    alignmentHeads: generation.alignment_heads,
    attentionLead: width <= TINY_WIDTH ? -4 : 8,
    unspokenTokens: (generation.suppress_tokens ?? []).filter((token) => token < end),
    tokens: {
      end,
      start: generation.decoder_start_token_id,
      // Every size has its control tokens in this order.
      transcribe: noTimestamps - 4,
      context: noTimestamps - 2,
      noSpeech: noTimestamps - 1,
      noTimestamps,
    },
    languages: Object.fromEntries(languages.map(([tag, token]) => [tag.slice(2, -2), token])),
  };
}

/** The config that was stored with a built model. */
export function builtConfig(folder: string): WhisperConfig {
  return JSON.parse(readFileSync(builtFiles(folder).config, "utf8"));
}

function readJson<T>(path: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch (error) {
    throw unusableModel(path, messageOf(error));
  }
}
