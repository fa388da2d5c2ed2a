import { isFillerWord, type Transcript } from "../../core/speech.ts";
import { lengthOf, type Range, shift } from "../../core/time.ts";
import { coverSound, type PlacedWord } from "../speech/cover.ts";
import { fitToSound } from "../speech/edges.ts";
import { standardLanguage } from "../speech/languages.ts";
import { audibleTicks } from "../speech/pauses.ts";
import { toTimes } from "../speech/ticks.ts";
import { type Listening, unreadParts } from "../speech/unread.ts";
import { planWindows } from "../speech/windows.ts";
import { WordList } from "../speech/word-list.ts";
import { wordsOf } from "../speech/words.ts";
import { align } from "./align.ts";
import type { Reader } from "./batch.ts";
import type { WhisperConfig } from "./config.ts";
import { type Reading, type ReadingPlan, readWindow } from "./reader.ts";
import { doubtfulSentences, doubtOf, supportedWords } from "./verify.ts";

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
  /** The windows that may have been translated, with the language that they were read in. */
  readonly #suspects = new Map<Range, string>();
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
    const firstLanguage = this.#suspects.get(window);
    const reading = yield* readWindow({
      config,
      context: isBrief ? [...context, ...hesitation] : context,
      primers,
      language,
      firstLanguage,
      usualLanguage: () => (firstLanguage ? undefined : this.#list.mainLanguage),
    });
    if (isPlanned) report(++this.#windowsDone / this.#planned.size);
    const { words, doubtful } = this.#wordsIn(window, reading, isBrief);
    if (firstLanguage && words.length === 0) return;

    this.#unread.unshift(...unreadParts(this.#listening, window, words, reading.isSurelySpeech));
    if (firstLanguage) this.#list.clear(window);
    if (isPlanned || firstLanguage) this.#list.add(words, reading.language);
    else if (!words.every(({ text }) => isFillerWord(text, reading.language))) {
      this.#unread.push(...this.#list.fillGap(words, reading.language));
    }
    if (language || firstLanguage) return;
    for (const sentence of doubtful) this.#suspects.set(sentence, reading.language);
    this.#unread.unshift(...doubtful);
  }

  transcript(): Transcript {
    const language = this.#list.mainLanguage;
    const words = this.#list.words.map((word) => ({ text: word.text, ...toTimes(word) }));
    return { language: language ? standardLanguage(language) : null, words };
  }

  /** A reading's words, and the places of its doubtful sentences, on the recording's clock. */
  #wordsIn(
    window: Range,
    { tokens, noSpeechProbability }: Reading,
    isBrief: boolean,
  ): { words: PlacedWord[]; doubtful: Range[] } {
    const { decode, config } = this.#options;
    const { power, voiced } = this.#listening;
    const audible = audibleTicks(power, window);
    const aligned = align(wordsOf(tokens, decode), audible, config.attentionLead);
    const spoken = supportedWords(aligned, noSpeechProbability);
    if (isBrief && doubtOf(spoken) > MOST_BRIEF_DOUBT) return { words: [], doubtful: [] };
    // Invented words may have crowded the real ones out of place.
    const placed = spoken.length === aligned.length ? spoken : align(spoken, audible, config.attentionLead);
    const fitted = fitToSound(placed, audible);
    const onClock = <T extends Range>(range: T): T => ({ ...range, ...shift(range, window.from) });
    return {
      words: coverSound(fitted, audible, voiced, window.from).map(onClock),
      doubtful: doubtfulSentences(fitted, audible.length).map(onClock),
    };
  }
}
