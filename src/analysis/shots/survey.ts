// Most footage has few transitions. Its keyframes and the sizes of its frames show which GOPs have none.
import { quantile } from "../../core/numbers.ts";
import { lengthOf, type Range } from "../../core/time.ts";
import { changesByCell, layoutGap, resemblance, unexplained } from "./compare.ts";
import { LEAST_CUT_CHANGE } from "./cuts.ts";
import { LEAST_CELL_CHANGE, LEAST_CELLS } from "./jumps.ts";
import { paletteGap } from "./palette.ts";
import type { Sample } from "./sample.ts";

export interface Gop extends Range {
  /** Whether one of its frames is unusually large, as the first after a cut is. */
  readonly surges: boolean;
}

/** Which GOPs are skipped: those that stay on one view, or only those in which nothing changes. */
export type Skipping = "same view" | "unchanged";

/** Keyframes whose colours differ by more than this, in levels, may have a fade or a dissolve between them. */
const SAME_COLOURS = 4.8;
/** Colours are not enough, as two cameras in one room see the same ones. The outlines or the layout must match too. */
const SAME_OUTLINES = 0.5;
const SAME_LAYOUT = 8;
/** Much of a screen changes by less than this, in levels, whatever happens on it. */
const SCREEN_NOISE = 1;
/** A keyframe is on schedule if its GOP is as long as one beside it, give or take this many frames. */
const SCHEDULE_SLACK = 2;
/** Skipping a shorter GOP saves little, and a whole shot could hide in a longer one. */
const SHORTEST_FRAMES = 8;
const LONGEST_SECONDS = 10.5;
/** Shake and jump cuts show only from frame to frame, so one changing GOP in this many is decoded anyway. */
const SAMPLED_GOPS = 8;

/** Whether a GOP could be skipped, if its keyframe and the next turn out alike. */
export function maySkip(gop: Gop, fps: number): boolean {
  return !gop.surges && lengthOf(gop) >= SHORTEST_FRAMES && lengthOf(gop) <= LONGEST_SECONDS * fps;
}

/** The GOPs in which one shot lasts up to the next keyframe. `keyframes` is indexed by frame number. */
export function skippableGops(
  gops: readonly Gop[],
  keyframes: ReadonlyMap<number, Sample>,
  skipping: Skipping,
  fps: number,
): Gop[] {
  let skippedInARow = 0;
  let isIdle = true;
  return gops.filter((gop, index) => {
    const [first, next] = [keyframes.get(gop.from), keyframes.get(gop.to)];
    const isCandidate = first && next && maySkip(gop, fps);
    if (isCandidate && isUnchanged(first, next)) {
      isIdle = true;
      return true;
    }
    // An encoder puts a keyframe off its schedule where it sees a cut.
    const isScheduled = [gops[index - 1], gops[index + 1]].some(
      (other) => other && Math.abs(lengthOf(other) - lengthOf(gop)) <= SCHEDULE_SLACK,
    );
    const goesOn = isCandidate && isScheduled && skipping === "same view" && isSameView(first, next);
    // The first change on an idle screen may be a new slide, even on a scheduled keyframe.
    const wakes = goesOn && isIdle && mayBeScreen(first, next);
    if (wakes) isIdle = false;
    skippedInARow = goesOn && !wakes ? (skippedInARow + 1) % SAMPLED_GOPS : 0;
    return skippedInARow > 0;
  });
}

export function isUnchanged(a: Sample, b: Sample): boolean {
  return changesByCell(a, b).filter((change) => change > LEAST_CELL_CHANGE).length < LEAST_CELLS;
}

function mayBeScreen(a: Sample, b: Sample): boolean {
  return quantile(changesByCell(a, b), 0.4) < SCREEN_NOISE;
}

export function isSameView(a: Sample, b: Sample): boolean {
  if (unexplained(a, b) < LEAST_CUT_CHANGE) return true;
  return (
    (layoutGap(a, b) < SAME_LAYOUT || resemblance(a, b) >= SAME_OUTLINES) && paletteGap(a, b) < SAME_COLOURS
  );
}
