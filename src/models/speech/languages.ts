import { Failure } from "../../core/problem.ts";

/** Standard codes that Whisper spells otherwise. */
const WHISPER_CODES: Record<string, string> = { jv: "jw", nb: "no", fil: "tl" };
const OTHER_NAMES: Record<string, string> = { mandarin: "zh", tagalog: "tl", bengali: "bn", farsi: "fa" };

/** A short or noisy window is easily taken for another language, so it needs these odds to differ. */
const USUAL_LANGUAGE_ODDS = 10;

export interface LanguageGuess {
  /** One of Whisper's codes. */
  language: string;
  probability: number;
}

/** What Whisper makes of a sound before it writes anything. */
export interface Identification {
  languages: LanguageGuess[];
  noSpeechProbability: number;
}

/** `usual` is the language of most of the recording so far. A model that knows only English has no guesses. */
export function likeliestLanguage(
  guesses: readonly LanguageGuess[],
  usual: string | undefined,
): LanguageGuess {
  const oddsOf = ({ language, probability }: LanguageGuess): number =>
    language === usual ? probability * USUAL_LANGUAGE_ODDS : probability;
  return guesses.reduce((best, guess) => (oddsOf(guess) > oddsOf(best) ? guess : best), {
    language: "en",
    probability: 0,
  });
}

/** Whisper's code for a language given as "en", "EN", "en-US", "English" or "Deutsch". */
export function whisperLanguage(given: string, known: readonly string[]): string {
  const wanted = given.trim().toLowerCase();
  const standard = OTHER_NAMES[wanted] ?? primaryCode(wanted);
  const found =
    known.find((code) => code === (WHISPER_CODES[standard] ?? standard)) ??
    known.find((code) => namesOf(code).includes(wanted));
  if (found) return found;
  throw new Failure(
    "unknown_language",
    `This speech model does not know the language "${given}". Leave \`language\` out to have it detected, or give one of: ${known.toSorted().join(", ")}.`,
    { field: "language", value: given },
  );
}

/**
 * Text that sets the script of a Chinese transcript, as Whisper would mix the two. It is simplified unless
 * `given` names the traditional one or a region that uses it.
 */
export function chinesePrimer(given = ""): string {
  return /[-_](?:hant|tw|hk|mo)\b/i.test(given) ? "這段錄音說的是中文。" : "这段录音说的是中文。";
}

/** The ISO 639 code for one of Whisper's. */
export function standardLanguage(code: string): string {
  return code === "jw" ? "jv" : code;
}

function primaryCode(tag: string): string {
  const code = tag.match(/^[a-z]{2,3}(?=$|[-_])/)?.[0];
  return code ? new Intl.Locale(code).language : "";
}

function namesOf(code: string): (string | undefined)[] {
  return ["en", code].map((locale) =>
    new Intl.DisplayNames(locale, { type: "language" }).of(code)?.toLowerCase(),
  );
}
