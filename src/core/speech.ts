/** A spoken word, with any punctuation that belongs to it. Times are seconds. */
export interface Word {
  /** Begins with a space where the language puts one before it, so that words join by concatenation. */
  text: string;
  start: number;
  end: number;
}

export interface Transcript {
  /** An ISO 639-1 code, or null when nobody speaks. */
  language: string | null;
  /** In order and without overlaps. */
  words: Word[];
}

export function textOf(words: readonly Word[]): string {
  return words
    .map((word) => word.text)
    .join("")
    .trim();
}

/** Characters of the scripts that put no spaces between words. */
export const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}\p{sc=Tibt}]/u;

const SENTENCE_END = /[.?!…。？！؟।]\p{P}*$/u;
const ABBREVIATION = /^\s*(?:Mr|Mrs|Ms|Dr|Prof|St|vs|(?:\p{L}\.)+\p{L})\.$/u;
const CLAUSE_END = /[,;:—–，、；：،؛]\p{P}*$/u;

export function endsSentence({ text }: Pick<Word, "text">): boolean {
  return SENTENCE_END.test(text) && !ABBREVIATION.test(text);
}

export function endsClause({ text }: Word): boolean {
  return CLAUSE_END.test(text);
}
