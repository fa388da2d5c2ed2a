import { clamp } from "../../core/numbers.ts";
import type { Range } from "../../core/time.ts";
import { pausesIn } from "./pauses.ts";

/** A word where a model puts it, in ticks from the start of its window. */
export interface AnchoredWord extends Range {
  text: string;
  /** Ticks that lie well inside the word's first and last tokens. */
  readonly firstAnchor: number;
  readonly lastAnchor: number;
}

/** How far sound may run on before and after a word's place and still be taken for the word. */
const REACH_BEFORE = 30;
const REACH_AFTER = 45;
/** Where no pause shows a word's end, it lasts a little longer than its place, or as its letters need. */
const TAIL = 15;
const TICKS_PER_LETTER = 8;
const SHORTEST_WORD = 2;

/**
 * Moves word edges onto the pauses between them. A word ends at the first pause after it and starts at the
 * last one before it, so a sound between two pauses, such as an unwritten "um", belongs to neither word.
 * The result is in order, without overlaps and inside the window.
 */
export function fitToSound<T extends AnchoredWord>(words: readonly T[], audible: Uint8Array): T[] {
  const pauses = pausesIn(audible);
  const pausesBetween = (before?: T, after?: T): Range[] =>
    pauses.filter(
      ({ from, to }) => from >= (before?.lastAnchor ?? 0) && to <= (after?.firstAnchor ?? audible.length),
    );

  const starts = words.map((word, index) => {
    const onset = pausesBetween(words[index - 1], word).at(-1)?.to;
    return onset !== undefined && onset >= word.from - REACH_BEFORE ? onset : word.from;
  });
  let earliest = 0;
  return words.map((word, index) => {
    const latest = audible.length - SHORTEST_WORD * (words.length - index - 1);
    const from = clamp(starts[index] ?? 0, earliest, Math.max(latest - SHORTEST_WORD, earliest));
    const spelt = from + TICKS_PER_LETTER * word.text.trim().length;
    const pause = pausesBetween(word, words[index + 1])[0]?.from;
    const isNear = pause !== undefined && pause <= Math.max(word.to + REACH_AFTER, spelt);
    const to = Math.min(
      isNear ? pause : Math.max(word.to + TAIL, spelt),
      starts[index + 1] ?? latest,
      latest,
    );
    earliest = Math.max(to, from + SHORTEST_WORD);
    return { ...word, from, to: earliest };
  });
}
