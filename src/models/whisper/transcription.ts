import { isFillerWord, type Transcript } from "../../core/speech.ts";
import { lengthOf, type Range, shift } from "../../core/time.ts";
import { align } from "./align.ts";
import type { Reader } from "./batch.ts";
import type { WhisperConfig } from "./config.ts";
import { coverSound, type PlacedWord } from "./cover.ts";
import { fitToSound } from "./edges.ts";
import { standardLanguage } from "./languages.ts";
import { audibleTicks } from "./pauses.ts";
import { type Reading, type ReadingPlan, readWindow } from "./reader.ts";
import { toTimes } from "./ticks.ts";
import { type Listening, unreadParts } from "./unread.ts";
import { doubtOf, supportedWords } from "./verify.ts";
import { planWindows } from "./windows.ts";
import { WordList } from "./word-list.ts";
import { wordsOf } from "./words.ts";

export interface TranscriptionOptions {
  config: WhisperConfig;
  language: string | undefined;
  /** The tokens of the user's vocabulary. */
  context: readonly number[];
  primers: ReadingPlan["primers"];
  /** Tokens that lead Whisper to write a filler as one, rather than as the nearest word. */
  hesitation: readonly number[];
  decode(tokens: number[]): string;
  report(fraction: number): void;
}

/** A gap up to this many ticks long may hold just a filler. */
const BRIEF = 200;
/** So little sound is easily misheard, so its words count only up to this many nats of doubt a token. */
const MOST_BRIEF_DOUBT = 1.5;

/** The state of one recording's transcription: the windows still to read, and the words so far. */
export class Transcription {
  readonly #listening: Listening;
  readonly #options: TranscriptionOptions;
  readonly #unread: Range[];
  readonly #planned: Set<Range>;
  readonly #list = new WordList();
  #windowsDone = 0;

  constructor(listening: Listening, options: TranscriptionOptions) {
    this.#listening = listening;
    this.#options = options;
    this.#unread = planWindows(listening.power);
    this.#planned = new Set(this.#unread);
  }

  /** Reading a window may add others, so none now does not mean none later. */
  nextWindow(): Range | undefined {
    return this.#unread.shift();
  }

  *read(window: Range): Reader<void> {
    const { config, context, hesitation, primers, language, report } = this.#options;
    const isPlanned = this.#planned.has(window);
    const isBrief = !isPlanned && lengthOf(window) <= BRIEF;
    const reading = yield* readWindow({
      config,
      context: isBrief ? [...context, ...hesitation] : context,
      primers,
      language,
      usualLanguage: () => this.#list.mainLanguage,
    });
    const words = this.#placedWords(window, reading, isBrief);
    this.#unread.unshift(...unreadParts(this.#listening, window, words, reading.isSurelySpeech));
    if (isPlanned) {
      this.#list.add(words, reading.language);
      report(++this.#windowsDone / this.#planned.size);
    } else if (!words.every(({ text }) => isFillerWord(text, reading.language))) {
      this.#unread.push(...this.#list.fillGap(words, reading.language));
    }
  }

  transcript(): Transcript {
    const language = this.#list.mainLanguage;
    const words = this.#list.words.map((word) => ({ text: word.text, ...toTimes(word) }));
    return { language: language ? standardLanguage(language) : null, words };
  }

  #placedWords(window: Range, { tokens, noSpeechProbability }: Reading, isBrief: boolean): PlacedWord[] {
    const { decode, config } = this.#options;
    const { power, voiced } = this.#listening;
    const audible = audibleTicks(power, window);
    const aligned = align(wordsOf(tokens, decode), audible, config.attentionLead);
    const spoken = supportedWords(aligned, noSpeechProbability);
    if (isBrief && doubtOf(spoken) > MOST_BRIEF_DOUBT) return [];
    // Invented words may have crowded the real ones out of place.
    const placed = spoken.length === aligned.length ? spoken : align(spoken, audible, config.attentionLead);
    return coverSound(fitToSound(placed, audible), audible, voiced, window.from).map((word) => ({
      ...word,
      ...shift(word, window.from),
    }));
  }
}
