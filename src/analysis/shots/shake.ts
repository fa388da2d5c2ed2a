import { clamp } from "../../core/numbers.ts";
import { distance } from "./compare.ts";
import { FRAME, type Sample } from "./sample.ts";

/** A hand's tremor reverses within this time; a pan does not. */
const SWING_SECONDS = 0.13;
/** The furthest slide that is looked for, in pixels of the frame. */
const REACH = 14;
/** Samples that are further apart, and differ by less than this, come from a steady camera. */
const STILL_LEVELS = 4;

/**
 * How far the picture is, at one sample, from the straight path between two samples near it,
 * as a fraction of its size. A steady pan gives 0. Undefined if it moves and there are no such samples.
 */
export function shakeAt(samples: readonly Sample[], index: number, fps: number): number | undefined {
  const swing = Math.max(1, Math.floor(SWING_SECONDS * fps));
  const middle = samples[index];
  if (!middle) return 0;
  const near = samples
    .slice(Math.max(0, index - swing), index + swing + 1)
    .filter(({ frame }) => Math.abs(frame - middle.frame) <= swing);
  const [first = middle, last = middle] = [near[0], near.at(-1)];
  if (first === middle || last === middle)
    return distance(middle, samples[index + 1] ?? middle) < STILL_LEVELS ? 0 : undefined;
  const share = (middle.frame - first.frame) / (last.frame - first.frame);
  const deviation = (lines: "columns" | "rows"): number => {
    const inward = slide(first[lines], middle[lines]);
    const outward = slide(middle[lines], last[lines]);
    return inward === undefined || outward === undefined ? 0 : inward - share * (inward + outward);
  };
  return Math.hypot(deviation("columns") / FRAME.width, deviation("rows") / FRAME.height);
}

/** How many pixels a profile has moved, to a fraction. Undefined if it changed in some other way. */
function slide(before: Float32Array, after: Float32Array): number | undefined {
  const costs = Array.from({ length: 2 * REACH + 1 }, (_, step) => {
    let total = 0;
    // Slopes, not levels, so that a change of exposure does not matter.
    for (let at = REACH + 2; at < before.length - REACH - 2; at++) {
      const moved = at + step - REACH;
      total += Math.abs(
        (before[at + 2] ?? 0) - (before[at - 2] ?? 0) - (after[moved + 2] ?? 0) + (after[moved - 2] ?? 0),
      );
    }
    return total;
  });
  const least = Math.min(...costs);
  const best = costs.indexOf(least);
  const [left, right] = [costs[best - 1], costs[best + 1]];
  if (left === undefined || right === undefined || least >= 0.6 * Math.max(...costs)) return undefined;
  return best - REACH + clamp((left - right) / (2 * (Math.max(left, right) - least)), -0.5, 0.5);
}
