import { once } from "../../core/memo.ts";
import { UNSPACED } from "../../core/speech.ts";

/** Baselines are this many ems apart. */
export const LINE_PITCH = 1.25;

const OPENING = /[\p{Ps}\p{Pi}]$/u;
const MAY_START_LINE = /^[\p{L}\p{N}\p{Ps}\p{Pi}]/u;

const segmenter = once(() => new Intl.Segmenter("en", { granularity: "word" }));

/**
 * Cuts a paragraph wherever a line may end: after spaces and hyphens, and between words in scripts that
 * have no spaces. Punctuation stays with its word, and an indent with the first.
 */
export function unbreakableParts(paragraph: string): string[] {
  const parts: string[] = [];
  let part = "";
  for (const { segment } of segmenter().segment(paragraph)) {
    const isJoint = UNSPACED.test(part.slice(-2) + segment) || /\p{L}[-–—]$/u.test(part);
    const mayBreak = part.endsWith(" ") || (isJoint && MAY_START_LINE.test(segment) && !OPENING.test(part));
    if (mayBreak && part.trim()) {
      parts.push(part);
      part = "";
    }
    part += segment;
  }
  return [...parts, part];
}

/** Shares items among as few lines as `limit` allows, and makes the longest of those as short as it can be. */
export function wrapped<T>(
  items: readonly T[],
  limit: number,
  measure: (item: T) => { width: number; gapAfter: number },
): T[][] {
  const measured = items.map((item) => ({ item, ...measure(item) }));
  const filled = (room: number): T[][] => {
    const lines: T[][] = [];
    let used = Infinity;
    for (const { item, width, gapAfter } of measured) {
      if (used + width > room) {
        lines.push([]);
        used = 0;
      }
      lines.at(-1)?.push(item);
      used += width + gapAfter;
    }
    return lines;
  };
  const fewest = filled(limit).length;
  let [tooNarrow, enough] = [0, limit];
  while (fewest > 1 && enough - tooNarrow > limit / 100) {
    const middle = (tooNarrow + enough) / 2;
    if (filled(middle).length > fewest) tooNarrow = middle;
    else enough = middle;
  }
  return filled(enough);
}
