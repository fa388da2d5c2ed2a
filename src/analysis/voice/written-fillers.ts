import {
  endsClause,
  endsSentence,
  isFillerWord,
  spellingOf,
  type Transcript,
  type Word,
} from "../../core/speech.ts";
import type { Range } from "../../core/time.ts";
import { lexiconOf } from "../lexicons.ts";

/** The words on each side that show which language is being spoken. */
const NEIGHBOURS = 5;
/** The languages in which an English filler is a word. */
const WORD_IN: ReadonlyMap<string, readonly string[]> = new Map([
  ["um", ["de", "pt"]],
  ["er", ["de"]],
]);
/** The second half of "uh oh", "uh huh" and "mm hmm". */
const SECOND_HALF = /^(?:oh|huh|hm+)$/;
/** In seconds. */
const SHORTEST_PAUSE = 0.2;

/** Whether a word is spelt as a filler, and nothing around it makes it a real word. */
export function isWrittenFiller({ language, words }: Transcript, index: number): boolean {
  const [before, word, after] = [words[index - 1], words[index], words[index + 1]];
  if (!word || !isFillerWord(word.text, language)) return false;
  const spelling = spellingOf(word.text);
  const isUnit = spelling === "mm" && lexiconOf(language).number.test(spellingOf(before?.text ?? "x"));
  // A transcript has one language, and a recording may have several.
  const around = words.slice(Math.max(index - NEIGHBOURS, 0), index + NEIGHBOURS + 1);
  const isForeign = WORD_IN.get(spelling)?.some(
    (other) => countOf(other, around) > countOf(language, around) + 1,
  );
  const isHalf = (first?: Word, second?: Word): boolean =>
    first !== undefined &&
    second !== undefined &&
    /^\s*(?:uh|mm)-?$/i.test(first.text) &&
    SECOND_HALF.test(spellingOf(second.text)) &&
    second.start - first.end < SHORTEST_PAUSE;
  return !isUnit && !isForeign && !isHalf(word, after) && !isHalf(before, word);
}

/** How many of some words are among a language's commonest. */
function countOf(language: string | null, words: readonly Word[]): number {
  const { openers, light } = lexiconOf(language);
  return words.map(({ text }) => spellingOf(text)).filter((word) => openers.has(word) || light.has(word))
    .length;
}

/**
 * The places of some phrases where they are used as fillers: inside a sentence or at one end of it, and set off
 * from it. So "it was, you know, big" has one, and neither "do you know him" nor the answer "Right." does.
 */
export function fillerPhrasesIn({ language, words }: Transcript, phrases: readonly string[]): Range[] {
  const plain = (text: string): string => spellingOf(text).replaceAll("’", "'");
  const spellings = words.map(({ text }) => plain(text));
  const isFiller = (word: Word): boolean => isFillerWord(word.text, language);
  const isSetOff = ({ from, to }: Range): boolean => {
    const edges = [from, to].map((at) => {
      const [earlier, later] = [words[at - 1], words[at]];
      const isEnd = !earlier || !later || (endsSentence(earlier) && !/(?:\.\.|…)$/.test(earlier.text));
      const isMarked =
        isEnd || endsClause(earlier) || endsSentence(earlier) || isFiller(earlier) || isFiller(later);
      // One word between two pauses may only be slow speech.
      return { isEnd, isApart: isMarked || (to - from > 1 && later.start - earlier.end >= SHORTEST_PAUSE) };
    });
    const isWhole = words.slice(from, to - 1).every((word) => !endsClause(word) && !endsSentence(word));
    return isWhole && edges.every(({ isApart }) => isApart) && !edges.every(({ isEnd }) => isEnd);
  };
  return phrases.flatMap((phrase) => {
    const wanted = phrase.trim().split(/\s+/).map(plain);
    return spellings
      .flatMap((_, from) =>
        wanted.every((word, at) => word && word === spellings[from + at])
          ? { from, to: from + wanted.length }
          : [],
      )
      .filter(isSetOff);
  });
}
