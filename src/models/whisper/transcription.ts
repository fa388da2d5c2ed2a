import type { Transcript, Word } from "../../core/speech.ts";
import { align } from "./align.ts";
import type { Reader } from "./batch.ts";
import { TICKS_PER_SECOND, type WhisperConfig } from "./config.ts";
import { fitToSound } from "./edges.ts";
import { standardLanguage } from "./languages.ts";
import { audibleTicks } from "./pauses.ts";
import { type Reading, readWindow } from "./reader.ts";
import type { Span } from "./recording.ts";
import { unreadParts } from "./unread.ts";
import { spokenWords } from "./verify.ts";
import { planWindows } from "./windows.ts";
import { wordsOf } from "./words.ts";

export interface TranscriptionOptions {
  config: WhisperConfig;
  language: string | undefined;
  context: readonly number[];
  decode(tokens: number[]): string;
  report(fraction: number): void;
}

/** The state of one recording's transcription: the windows still to read, and the words so far. */
export class Transcription {
  readonly #power: Float32Array;
  readonly #options: TranscriptionOptions;
  readonly #unread: Span[];
  readonly #planned: Set<Span>;
  /** With times in ticks. */
  readonly #words: Word[] = [];
  readonly #wordsByLanguage = new Map<string, number>();
  #windowsDone = 0;

  constructor(power: Float32Array, options: TranscriptionOptions) {
    this.#power = power;
    this.#options = options;
    this.#unread = planWindows(power);
    this.#planned = new Set(this.#unread);
  }

  /** Reading a window may add others, so none now does not mean none later. */
  nextWindow(): Span | undefined {
    return this.#unread.shift();
  }

  *read(window: Span): Reader<void> {
    const { config, context, language, report } = this.#options;
    const reading = yield* readWindow({
      config,
      context,
      language,
      usualLanguage: () => this.#mainLanguage(),
    });
    const words = this.#timedWords(window, reading);
    this.#words.push(...words);
    if (words.length > 0) {
      this.#wordsByLanguage.set(
        reading.language,
        (this.#wordsByLanguage.get(reading.language) ?? 0) + words.length,
      );
    }
    this.#unread.unshift(...unreadParts(this.#power, window, words, reading.isSurelySpeech));
    if (this.#planned.has(window)) report(++this.#windowsDone / this.#planned.size);
  }

  transcript(): Transcript {
    const language = this.#mainLanguage();
    const words = this.#words
      .toSorted((a, b) => a.start - b.start)
      .map(({ text, start, end }) => ({
        text,
        start: start / TICKS_PER_SECOND,
        end: end / TICKS_PER_SECOND,
      }));
    return { language: language ? standardLanguage(language) : null, words };
  }

  #timedWords(window: Span, { tokens, noSpeechChance }: Reading): Word[] {
    const { decode, config } = this.#options;
    const audible = audibleTicks(this.#power, window);
    const aligned = align(wordsOf(tokens, decode), audible, config.attentionLead);
    const spoken = spokenWords(aligned, noSpeechChance);
    // Invented words may have crowded the real ones out of place.
    const placed = spoken.length === aligned.length ? spoken : align(spoken, audible, config.attentionLead);
    return fitToSound(placed, audible).map(({ text, start, end }) => ({
      text,
      start: window.start + start,
      end: window.start + end,
    }));
  }

  #mainLanguage(): string | undefined {
    return [...this.#wordsByLanguage].sort(([, a], [, b]) => b - a)[0]?.[0];
  }
}
