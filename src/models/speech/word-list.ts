import { firstIndex } from "../../core/numbers.ts";
import { endsClause, endsSentence, spellingOf } from "../../core/speech.ts";
import type { Range } from "../../core/time.ts";
import type { PlacedWord } from "./cover.ts";

export interface ListedWord extends PlacedWord {
  readonly language: string;
}

interface Entry extends ListedWord {
  /** It was found by reading a gap, which leaves little doubt about its place. */
  readonly isSettled: boolean;
}

/** More words than this that come twice were said twice. */
const MOST_MISPLACED = 3;
/** The ticks given to a word that is moved to the front of its sentence. */
const MOVED_LENGTH = 15;
/** A model may write these as figures in one reading and as words in the next. */
const SMALL_NUMBERS = "zero one two three four five six seven eight nine ten".split(" ");

/**
 * A recording's words so far, in order. When a model skips a sound, it often places the next words on it.
 * Reading the gap shows that up: those words are then moved, and the place that they leave is read again.
 */
export class WordList {
  readonly #entries: Entry[] = [];
  readonly #counts = new Map<string, number>();

  get words(): readonly ListedWord[] {
    return this.#entries;
  }

  /** The words that start in a range. */
  within({ from, to }: Range): ListedWord[] {
    return this.#entries.slice(this.#indexAt(from), this.#indexAt(to));
  }

  get mainLanguage(): string | undefined {
    return [...this.#counts].sort(([, a], [, b]) => b - a)[0]?.[0];
  }

  /** Adds the words of a whole window. */
  add(words: readonly PlacedWord[], language: string): void {
    for (const word of words) this.#insert({ ...word, language, isSettled: false });
  }

  /** Removes the words that start in a range. */
  clear({ from, to }: Range): void {
    const first = this.#indexAt(from);
    for (const { language } of this.#entries.splice(first, this.#indexAt(to) - first))
      this.#count(language, -1);
  }

  /** Adds words that were found in a gap. Returns the places that misplaced words have left. */
  fillGap(found: readonly PlacedWord[], language: string): Range[] {
    const words = found.map((word) => ({ ...word, language, isSettled: true }));
    const [first, last] = [words[0], words.at(-1)];
    if (!first || !last) return [];
    const next = this.#indexAt(first.from);
    const moved = [
      this.#removeRepeated(words, (count) => [next, words.length - count]),
      this.#removeRepeated(words, (count) => [next - count, 0]),
    ];
    moved.push(this.#rejoinSentence({ from: first.from, to: last.to }, language));
    for (const word of words) this.#insert(word);
    return moved.flatMap((run) => (run[0] ? { from: run[0].from, to: run.at(-1)?.to ?? 0 } : []));
  }

  /**
   * Removes the entries beside a gap that `found` repeats, and gives their punctuation to `found`.
   * `placesOf` says where a run of some length would start among the entries, and in `found`.
   */
  #removeRepeated(found: Entry[], placesOf: (count: number) => [number, number]): Entry[] {
    for (let count = Math.min(MOST_MISPLACED, found.length); count > 0; count--) {
      const [at, foundAt] = placesOf(count);
      const run = this.#entries.slice(Math.max(at, 0), at + count);
      const again = found.slice(foundAt, foundAt + count);
      const isRepeated = (word: Entry, index: number): boolean => {
        const entry = run[index];
        return entry?.isSettled === false && soundOf(entry) === soundOf(word);
      };
      if (!again.every(isRepeated)) continue;
      found.splice(
        foundAt,
        count,
        ...again.map((word, index) => ({ ...word, text: run[index]?.text ?? "" })),
      );
      return this.#entries.splice(at, count);
    }
    return [];
  }

  /** If another language parts a sentence's first word from the rest, moves that word. Returns it as it was. */
  #rejoinSentence(gap: Range, language: string): Entry[] {
    const at = this.#indexAt(gap.from) - 1;
    const [previous, word, rest] = [-1, 0, 1].map((step) => this.#entries[at + step]);
    if (!word || !rest || word.isSettled || word.language === language || word.language !== rest.language)
      return [];
    const opens = (!previous || endsSentence(previous)) && !endsSentence(word) && !endsClause(word);
    if (!opens || rest.from - gap.to < MOVED_LENGTH) return [];
    this.#entries[at] = { ...word, from: rest.from - MOVED_LENGTH, to: rest.from, isSettled: true };
    return [word];
  }

  /** Two readings under way at once may both find a word, and the first keeps its place. */
  #insert(word: Entry): void {
    const at = this.#indexAt(word.from);
    const [before, after] = [this.#entries[at - 1], this.#entries[at]];
    const [from, to] = [Math.max(word.from, before?.to ?? 0), Math.min(word.to, after?.from ?? Infinity)];
    if (2 * (to - from) <= word.to - word.from) return;
    this.#entries.splice(at, 0, { ...word, from, to });
    this.#count(word.language, 1);
  }

  #count(language: string, change: number): void {
    this.#counts.set(language, (this.#counts.get(language) ?? 0) + change);
  }

  #indexAt(tick: number): number {
    return firstIndex(this.#entries, ({ from }) => from >= tick);
  }
}

function soundOf({ text }: PlacedWord): string {
  const spelling = spellingOf(text);
  return SMALL_NUMBERS[Number(spelling || Number.NaN)] ?? spelling;
}
