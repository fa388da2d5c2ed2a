import { firstIndex } from "../core/numbers.ts";
import type { Word } from "../core/speech.ts";
import { textOf } from "../core/speech.ts";
import type { Interval } from "../core/time.ts";

/** What was really said in an interval. It names no word index, so it fits any transcript of the same sound. */
export interface Correction extends Interval {
  readonly text: string;
}

/** The same words, respelt by each correction in turn. */
export function corrected(words: readonly Word[], corrections: readonly Correction[]): Word[] {
  const copies = words.map((word) => ({ ...word }));
  for (const correction of corrections) respell(wordsAt(copies, correction), correction.text);
  return copies;
}

/** The corrections that would turn one transcript's words into another's. */
export function differences(original: readonly Word[], changed: readonly Word[]): Correction[] {
  return changed
    .filter((word) => textOf(wordsAt(original, word)) !== word.text.trim())
    .map(({ start, end, text }) => ({ start, end, text: text.trim() }));
}

/** Earlier corrections and later ones, without those that a later one replaces whole. */
export function withLater(earlier: readonly Correction[], later: readonly Correction[]): Correction[] {
  const stands = (old: Correction): boolean =>
    !later.some(({ start, end }) => start <= old.start && end >= old.end);
  return [...earlier.filter(stands), ...later];
}

/** Whether a correction respells any word in an interval. */
export function touches(correction: Correction, words: readonly Word[], { start, end }: Interval): boolean {
  return wordsAt(words, correction).some((word) => word.start >= start && word.end <= end);
}

/** The words that lie mostly in an interval or, if none does, the one that shares most of it. */
function wordsAt(words: readonly Word[], { start, end }: Interval): Word[] {
  const near = words.slice(
    firstIndex(words, (word) => word.end >= start),
    firstIndex(words, (word) => word.start > end),
  );
  const shared = (word: Word): number => Math.min(word.end, end) - Math.max(word.start, start);
  const inside = near.filter((word) => shared(word) >= (word.end - word.start) / 2);
  if (inside.length > 0) return inside;
  return near
    .filter((word) => shared(word) > 0)
    .sort((a, b) => shared(b) - shared(a))
    .slice(0, 1);
}

/** Deals the new words out over the old ones' times. A word that is left with none becomes empty. */
function respell(words: readonly Word[], text: string): void {
  const lead = words[0]?.text.match(/^\s|^$/) ? " " : "";
  const parts = (lead + text).match(/\s*\S+/g) ?? [];
  const share = (index: number): number => Math.ceil((parts.length * index) / words.length);
  words.forEach((word, index) => {
    word.text = parts.slice(share(index), share(index + 1)).join("");
  });
}
