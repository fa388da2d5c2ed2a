// Runs in a ModelWorker: transcribes a recording with a built model.
import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import { clamp } from "../../core/numbers.ts";
import type { Transcript } from "../../core/speech.ts";
import type { Task } from "../../core/task.ts";
import type { Range } from "../../core/time.ts";
import { type Model, openModel } from "../onnx/model.ts";
import { builtFiles } from "../speech/built.ts";
import { Recording } from "../speech/recording.ts";
import type { Listening } from "../speech/unread.ts";
import { Batch } from "./batch.ts";
import { type WhisperConfig, WINDOW_STATES } from "./config.ts";
import { encoderInputs } from "./encoder-inputs.ts";
import { readWindow } from "./reader.ts";
import { Transcription } from "./transcription.ts";

export interface ListenRequest {
  onnxRuntime: string;
  folder: string;
  config: WhisperConfig;
  pcmFile: string;
  /** One of Whisper's own codes. */
  language: string | undefined;
  vocabulary: readonly string[];
  chinesePrimer: string;
}

/** What Whisper makes of a short sound. */
export interface Guess {
  text: string;
  /** That of its first token. */
  probability: number;
}

interface Whisper {
  folder: string;
  encoder: Model;
  decoder: Model;
  encode(text: string): number[];
  decode(tokens: number[]): string;
}

/** Spelt out, as the tokenizer's own declarations do not resolve under Node's module rules. */
interface TextCodec {
  encode(text: string, options: { add_special_tokens: boolean }): { ids: number[] };
  decode(tokens: number[], options: { clean_up_tokenization_spaces: boolean }): string;
}

/** The most memory for the keys and values of the windows being decoded. */
const BATCH_BYTES = 120e6;
const MOST_LANES = 6;
/** A third of the decoder's positions, which leaves the rest for the window's own words. */
const MOST_CONTEXT_TOKENS = 150;

let loaded: Whisper | undefined;

/** Whisper writes fillers only if it has just read some. */
const HESITATION = " Um, uh, hmm.";

export async function listen(
  request: ListenRequest & Omit<Listening, "power">,
  task: Task,
): Promise<Transcript> {
  const { config, language, vocabulary, voiced, vowels } = request;
  const whisper = await load(request);
  const glossary = vocabulary.length > 0 ? ` ${vocabulary.join(", ")}.` : "";
  return withRecording(request.pcmFile, async (recording) => {
    const transcription = new Transcription(
      { power: recording.power, voiced, vowels },
      {
        config,
        language,
        context: whisper.encode(glossary).slice(0, MOST_CONTEXT_TOKENS),
        primers: { zh: whisper.encode(request.chinesePrimer) },
        hesitation: whisper.encode(HESITATION),
        decode: whisper.decode,
        report: (fraction) => task.report(fraction, "Transcribing"),
      },
    );
    await readAll(whisper, config, recording, transcription);
    return transcription.transcript();
  });
}

/** What Whisper writes for each of some short sounds, when it hears nothing else. */
export async function readAlone(request: ListenRequest & { sounds: readonly Range[] }): Promise<Guess[]> {
  const { config, language, sounds } = request;
  const whisper = await load(request);
  const plan = { config, language, context: whisper.encode(HESITATION), usualLanguage: () => undefined };
  const unread = [...sounds];
  const guesses = new Map<Range, Guess>();
  await withRecording(request.pcmFile, (recording) =>
    readAll(whisper, config, recording, {
      nextWindow: () => unread.shift(),
      *read(window) {
        const { tokens } = yield* readWindow(plan);
        const text = whisper.decode(tokens.map(({ token }) => token));
        guesses.set(window, { text, probability: tokens[0]?.probability ?? 0 });
      },
    }),
  );
  return sounds.flatMap((sound) => guesses.get(sound) ?? []);
}

async function readAll(
  { encoder, decoder }: Whisper,
  config: WhisperConfig,
  recording: Recording,
  windows: Pick<Transcription, "nextWindow" | "read">,
): Promise<void> {
  const laneBytes = 2 * config.decoderLayers * config.width * WINDOW_STATES;
  const batch = new Batch(decoder, config, clamp(Math.floor(BATCH_BYTES / laneBytes), 1, MOST_LANES));
  for (;;) {
    const window = batch.isFull ? undefined : windows.nextWindow();
    if (window) {
      const encoded = await encoder.run(encoderInputs(recording.sound(window), config.heads));
      batch.add(encoded, windows.read(window));
    } else if (batch.isEmpty) return;
    else await batch.step();
  }
}

function withRecording<T>(pcmFile: string, use: (recording: Recording) => Promise<T>): Promise<T> {
  const recording = new Recording(pcmFile);
  return use(recording).finally(() => recording.close());
}

async function load({ onnxRuntime, folder, config }: ListenRequest): Promise<Whisper> {
  if (loaded?.folder === folder) return loaded;
  const files = builtFiles(folder);
  const tokenizer: TextCodec = new Tokenizer(JSON.parse(readFileSync(files.tokenizer, "utf8")), {});
  loaded = {
    folder,
    encoder: await openModel(onnxRuntime, files.encoder),
    decoder: await openModel(onnxRuntime, files.decoder),
    encode: (text) =>
      tokenizer.encode(text, { add_special_tokens: false }).ids.filter((token) => token < config.tokens.end),
    decode: (tokens) => tokenizer.decode(tokens, { clean_up_tokenization_spaces: false }),
  };
  return loaded;
}
