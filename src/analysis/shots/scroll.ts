import type { Box } from "../../core/geometry.ts";
import { clamp, quantile } from "../../core/numbers.ts";
import { eachFrame } from "../../core/time.ts";
import { BLOCK, FRAME, type Sample, type Step } from "./sample.ts";

/** Small text is blurred to the shapes of its words: over this many pixels along the scroll, and across it. */
const BLUR = { along: 5, across: 2 };
/** Ink counts for at most this many levels, so that a picture does not outweigh the text. */
const MOST_INK = 8;
/** What changes by less than this many levels, such as a toolbar, takes no part in the scroll. */
const FIXED = 1.5;
/** After a scroll, this share of what was shown is still there. */
const LEAST_OVERLAP = 0.3;
/** Shifted back, it matches this much better than in place. Lines of other text match about as well either way. */
const LEAST_GAIN = 0.22;
/** It also matches this many times as well as at any other shift. */
const LEAST_LEAD = 1.25;

/** A narrow strip that runs along the scroll, before and after. */
type Strip = readonly [before: Float32Array, after: Float32Array];

/** Whether the columns of a box of cells have only shifted up or down, or its rows sideways. */
export function isScroll(step: Step, { x, y, width, height }: Box): boolean {
  const columns = { first: x, count: width, length: FRAME.height, along: FRAME.width, across: 1 };
  const rows = { first: y, count: height, length: FRAME.width, along: 1, across: FRAME.width };
  return [columns, rows].some(({ first, count, length, along, across }) => {
    const strips = eachFrame({ from: 0, to: (BLOCK * count) / BLUR.across }, (index) =>
      stripOf(step, (BLOCK * first + BLUR.across * index) * across, length, along, across),
    );
    const reach = Math.floor(length * (1 - LEAST_OVERLAP));
    const matches = eachFrame({ from: -reach, to: reach + 1 }, (shift) => matchAt(strips, shift));
    const best = Math.max(...matches);
    const peak = matches.indexOf(best);
    const rival = Math.max(...matches.filter((_, at) => Math.abs(at - peak) > 2 * BLUR.along));
    return best >= Math.max(0, matches[reach] ?? 0) + LEAST_GAIN && best >= LEAST_LEAD * rival;
  });
}

/** The ink that changes in one strip. `start` and the two steps are in bytes. */
function stripOf(
  { before, after }: Step,
  start: number,
  length: number,
  along: number,
  across: number,
): Strip {
  const levelsOf = ({ pixels }: Sample): Float32Array =>
    new Float32Array(length - BLUR.along + 1).map((_, place) => {
      let total = 0;
      for (let i = place; i < place + BLUR.along; i++) {
        for (let j = 0; j < BLUR.across; j++) total += pixels[start + i * along + j * across] ?? 0;
      }
      return total / (BLUR.along * BLUR.across);
    });
  const inkOf = (levels: Float32Array, others: Float32Array): Float32Array => {
    const paper = quantile(levels, 0.5);
    return levels.map((level, at) =>
      Math.abs(level - (others[at] ?? 0)) < FIXED ? 0 : clamp(level - paper, -MOST_INK, MOST_INK),
    );
  };
  const [a, b] = [levelsOf(before), levelsOf(after)];
  return [inkOf(a, b), inkOf(b, a)];
}

/** The correlation of before and after, where they overlap after a shift. */
function matchAt(strips: readonly Strip[], shift: number): number {
  let both = 0;
  let ones = 1;
  let others = 1;
  for (const [before, after] of strips) {
    const end = Math.min(before.length, before.length - shift);
    for (let at = Math.max(0, -shift); at < end; at += 2) {
      const one = before[at] ?? 0;
      const other = after[at + shift] ?? 0;
      both += one * other;
      ones += one * one;
      others += other * other;
    }
  }
  return both / Math.sqrt(ones * others);
}
