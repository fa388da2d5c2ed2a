// Runs in a ModelWorker: transcribes a recording with a built model.
import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import { clamp } from "../../core/numbers.ts";
import type { Transcript } from "../../core/speech.ts";
import type { Task } from "../../core/task.ts";
import { type Model, openModel } from "../onnx/model.ts";
import { Batch } from "./batch.ts";
import { builtFiles } from "./built.ts";
import { type WhisperConfig, WINDOW_STATES } from "./config.ts";
import { encoderInputs } from "./encoder-inputs.ts";
import { Recording } from "./recording.ts";
import { Transcription } from "./transcription.ts";

export interface ListenRequest {
  onnxRuntime: string;
  folder: string;
  config: WhisperConfig;
  pcmFile: string;
  /** One of Whisper's own codes. */
  language: string | undefined;
  vocabulary: readonly string[];
}

interface Whisper {
  folder: string;
  encoder: Model;
  decoder: Model;
  /** Spelt out, as the library's own declarations do not resolve under Node's module rules. */
  tokenizer: {
    encode(text: string, options: { add_special_tokens: boolean }): { ids: number[] };
    decode(tokens: number[], options: { clean_up_tokenization_spaces: boolean }): string;
  };
}

/** The most memory for the keys and values of the windows being decoded. */
const BATCH_BYTES = 120e6;
const MOST_LANES = 6;
/** A third of the decoder's positions, which leaves the rest for the window's own words. */
const MOST_CONTEXT_TOKENS = 150;

let loaded: Whisper | undefined;

export async function listen(request: ListenRequest, task: Task): Promise<Transcript> {
  const { config, language, vocabulary } = request;
  const recording = new Recording(request.pcmFile);
  try {
    if (loaded?.folder !== request.folder) loaded = await load(request);
    const { encoder, decoder, tokenizer } = loaded;
    const glossary = vocabulary.length > 0 ? ` ${vocabulary.join(", ")}.` : "";
    const { ids } = tokenizer.encode(glossary, { add_special_tokens: false });
    const transcription = new Transcription(recording.power, {
      config,
      language,
      context: ids.filter((token) => token < config.tokens.end).slice(0, MOST_CONTEXT_TOKENS),
      decode: (tokens) => tokenizer.decode(tokens, { clean_up_tokenization_spaces: false }),
      report: (fraction) => task.report(fraction, "Transcribing"),
    });

    const laneBytes = 2 * config.decoderLayers * config.width * WINDOW_STATES;
    const batch = new Batch(decoder, config, clamp(Math.floor(BATCH_BYTES / laneBytes), 1, MOST_LANES));
    for (;;) {
      const window = batch.isFull ? undefined : transcription.nextWindow();
      if (window) {
        const encoded = await encoder.run(encoderInputs(recording.sound(window), config.heads));
        batch.add(encoded, transcription.read(window));
      } else if (batch.isEmpty) return transcription.transcript();
      else await batch.step();
    }
  } finally {
    recording.close();
  }
}

async function load({ onnxRuntime, folder }: ListenRequest): Promise<Whisper> {
  const files = builtFiles(folder);
  return {
    folder,
    encoder: await openModel(onnxRuntime, files.encoder),
    decoder: await openModel(onnxRuntime, files.decoder),
    tokenizer: new Tokenizer(JSON.parse(readFileSync(files.tokenizer, "utf8")), {}),
  };
}
