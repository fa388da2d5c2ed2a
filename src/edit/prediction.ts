import type { Strip } from "../compose/strip.ts";
import { countWithin } from "../core/budget.ts";
import type { AutomaticCut } from "../core/findings.ts";
import { groupBy } from "../core/memo.ts";
import { roundTo, sum } from "../core/numbers.ts";
import { shownFps, shownSeconds } from "../core/time.ts";

/** The size and length that a render will have. */
export interface Prediction {
  duration: number;
  width: number;
  height: number;
  fps: number;
  frames: number;
}

/** What operations cut by their own judgement. */
export interface Removed {
  /** Those that hold a voice come first. */
  removed: Omit<AutomaticCut, "voiced">[];
  /** The rest, if they are too many to list. */
  more_removed?: { reason: AutomaticCut["reason"]; count: number; seconds: number; with_voice: number }[];
}

const TOKENS_FOR_CUTS = 3000;

export function predict({ frames, rate, size }: Strip): Prediction {
  return {
    duration: shownSeconds(frames, rate),
    width: size.width,
    height: size.height,
    fps: shownFps(rate),
    frames,
  };
}

export function listCuts(cuts: readonly AutomaticCut[]): Removed {
  const ordered = cuts.toSorted((a, b) => Number(b.voiced) - Number(a.voiced));
  const entries = ordered.map(({ source, start, end, reason, text }) => ({
    source,
    start: roundTo(start, 3),
    end: roundTo(end, 3),
    reason,
    text,
  }));
  const listed = countWithin(entries, TOKENS_FOR_CUTS);
  const more = [...groupBy(ordered.slice(listed), ({ reason }) => reason)].map(([reason, group]) => ({
    reason,
    count: group.length,
    seconds: roundTo(sum(group.map(({ start, end }) => end - start)), 1),
    with_voice: group.filter(({ voiced }) => voiced).length,
  }));
  return { removed: entries.slice(0, listed), ...(more.length > 0 && { more_removed: more }) };
}
