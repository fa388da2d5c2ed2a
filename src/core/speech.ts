import { firstIndex } from "./numbers.ts";
import type { Speakers } from "./speakers.ts";
import type { Interval } from "./time.ts";

/** A spoken word, with any punctuation that belongs to it. */
export interface Word extends Interval {
  /** Begins with a space where the language puts one before it, so that words join by concatenation. */
  text: string;
  /** Who says it, such as "S1", if that is known. */
  speaker?: string;
}

export interface Transcript {
  /** An ISO 639-1 code, or null when nobody speaks. */
  language: string | null;
  /** In order and without overlaps. */
  words: Word[];
  /** By language tag: what runs of words mean, in order. */
  translations?: Record<string, Word[]>;
  speakers?: Speakers;
}

export function textOf(words: readonly Word[]): string {
  return words
    .map((word) => word.text)
    .join("")
    .trim();
}

/** Those of some items, which are in order, whose middles lie between two times. */
export function centredIn<T extends Interval>(items: readonly T[], start: number, end: number): T[] {
  const firstFrom = (time: number): number =>
    firstIndex(items, (item) => (item.start + item.end) / 2 >= time);
  return items.slice(firstFrom(start), firstFrom(end));
}

/** A bleep reaches this many seconds past its words, as their edges in running speech are known no better. */
export const BLEEP_MARGIN = 0.05;

/** A word as it may be shown: if it lies in one of some bleeps, stars take the place of its letters. */
export function masked(word: Word, bleeps: readonly Interval[] = []): Word {
  const middle = (word.start + word.end) / 2;
  const bleep = bleeps[firstIndex(bleeps, ({ end }) => end - BLEEP_MARGIN > middle)];
  if (!bleep || bleep.start + BLEEP_MARGIN > middle) return word;
  return { ...word, text: word.text.replace(/[\p{L}\p{N}](?:.*[\p{L}\p{N}\p{M}])?/su, "****") };
}

/** Characters of the scripts that put no spaces between words. */
export const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}\p{sc=Tibt}]/u;

const SENTENCE_END = /[.?!…。？！؟।]\p{P}*$/u;
const ABBREVIATION = /^\s*(?:Mr|Mrs|Ms|Dr|Prof|St|vs|(?:\p{L}\.)+\p{L})\.$/u;
const CLAUSE_END = /[,;:—–，、；：،؛]\p{P}*$/u;

/** A word without its case and punctuation. */
export function spellingOf(text: string): string {
  return text.toLowerCase().replace(/^[\s\p{P}]+|\p{P}+$/gu, "");
}

const FILLER = /^(?:u+h+m*|u+m+|erm+|eh+m+|[äö]+h+m*|euh+m*|h?m{2,}|hm|э+м*|呃|えー+と?)$/u;
/** Spellings that are hesitations in one language, and words in others. */
const LOCAL_FILLERS: Record<string, RegExp> = {
  // Whisper writes "ahm" and "alm" for "um".
  en: /^(?:er|a[hl]m+)$/,
  es: /^(?:e+h+|e+m+|e{2,})$/,
  fr: /^(?:heu+|hum+)$/,
  pt: /^(?:h?ã+h?|ah+n|h[ãu]m+|é+h+|é{2,}|eh+)$/u,
};
/** The languages in which "um" is a word. */
const UM_IS_A_WORD = ["de", "pt", "is", "fo", "lb", "sl", "hr"];

/** Whether a word is spelt as nothing but a hesitation can be. "UM" is a name, and "¿eh?" a question. */
export function isFillerWord(text: string, language: string | null): boolean {
  const spelling = spellingOf(text);
  if (/\p{Lu}{2}/u.test(text) || (spelling === "um" && UM_IS_A_WORD.includes(language ?? ""))) return false;
  return (
    FILLER.test(spelling) || (!text.includes("?") && Boolean(LOCAL_FILLERS[language ?? ""]?.test(spelling)))
  );
}

export function endsSentence({ text }: Pick<Word, "text">): boolean {
  return SENTENCE_END.test(text) && !ABBREVIATION.test(text);
}

export function endsClause({ text }: Pick<Word, "text">): boolean {
  return CLAUSE_END.test(text);
}
