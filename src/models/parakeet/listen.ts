import { sum } from "../../core/numbers.ts";
import { hull, lengthOf, overlapping, type Range, shift } from "../../core/time.ts";
import { doubtOf, sentencesOf } from "../speech/doubt.ts";
import { type Identification, likeliestLanguage } from "../speech/languages.ts";
import { audibleTicks } from "../speech/pauses.ts";
import { readSound } from "../speech/recording.ts";
import type { ListenRequest } from "../speech/request.ts";
import type { Transcription, Window } from "../speech/transcription.ts";
import { wordsOf } from "../speech/words.ts";
import { biasFor } from "./bias.ts";
import { FRAME_TICKS, LANGUAGES } from "./config.ts";
import type { Parakeet } from "./parakeet.ts";
import { place, type TimedWord } from "./place.ts";

/** In ticks. This much of a window shows its language. */
const EXCERPT = 600;
/** The encoder needs two frames. */
const SHORTEST_WINDOW = 2 * FRAME_TICKS;
// In nats a token.
/** Parakeet reads the languages that it knows with less doubt than this, unless the sound is poor. */
const FOREIGN_DOUBT = 0.3;
/** With more doubt than this, words count only where the detector is sure of a voice. */
const MOST_UNVOICED_DOUBT = 0.3;
const SURELY_FOREIGN = 0.8;

export async function listenWithParakeet(
  parakeet: Parakeet,
  request: ListenRequest,
  transcription: Transcription,
  identify: (range: Range) => Promise<Identification>,
): Promise<void> {
  const { soundFile, listening, language: given } = request;
  const bias = biasFor(parakeet.pieces, given, request.vocabulary);
  const decode = (tokens: number[]): string => tokens.map((token) => parakeet.pieces[token]).join("");
  const confirmed = new Set<string>();

  const wordsIn = async (window: Range): Promise<TimedWord[]> => {
    if (lengthOf(window) < SHORTEST_WINDOW) return [];
    const audible = audibleTicks(listening.power, window);
    const tokens = await parakeet.read(readSound(soundFile, window), bias);
    const words = place(wordsOf(tokens, decode), audible);
    return sentencesOf(words)
      .filter((sentence) => {
        const span = shift(hull(sentence) ?? window, window.from);
        const isVoiced = overlapping(listening.voiced, span).length > 0;
        return isVoiced || doubtOf(sentence) < MOST_UNVOICED_DOUBT;
      })
      .flat();
  };

  const languageIn = async (window: Range): Promise<{ known: string; foreign: string | undefined }> => {
    const { languages } = await identify({
      from: window.from,
      to: Math.min(window.to, window.from + EXCERPT),
    });
    const known = languages.filter(({ language }) => LANGUAGES.includes(language));
    const others = languages.filter((guess) => !known.includes(guess));
    const share = sum(others.map(({ probability }) => probability));
    const best = likeliestLanguage(others, undefined);
    const isForeign =
      share > SURELY_FOREIGN && best.probability > 0.5 && overlapping(listening.vowels, window).length > 0;
    return {
      known: likeliestLanguage(known, transcription.usualLanguage).language,
      foreign: isForeign ? best.language : undefined,
    };
  };

  const read = async (window: Window): Promise<void> => {
    if (given) return transcription.accept(window, { words: await wordsIn(window), language: given });
    if (window.kind === "suspect") {
      const { foreign } = await languageIn(window);
      return foreign
        ? transcription.defer(window)
        : transcription.accept(window, { words: [], language: window.language });
    }
    const first = window.kind === "planned" ? await languageIn(window) : undefined;
    if (first?.foreign && confirmed.has(first.foreign)) return transcription.defer(window);
    const words = await wordsIn(window);
    const isDoubtful = words.length === 0 || doubtOf(words) > FOREIGN_DOUBT;
    const spoken =
      first ?? (isDoubtful || !transcription.usualLanguage ? await languageIn(window) : undefined);
    if (spoken?.foreign && isDoubtful) {
      confirmed.add(spoken.foreign);
      return transcription.defer(window);
    }
    const language = spoken?.known ?? transcription.usualLanguage ?? "en";
    transcription.accept(window, { words, language, suspiciousDoubt: FOREIGN_DOUBT });
  };
  for (let window = transcription.nextWindow(); window; window = transcription.nextWindow())
    await read(window);
}
