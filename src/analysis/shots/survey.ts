// Most footage has few transitions. Its keyframes and the sizes of its frames show which GOPs have none.
import { lengthOf, type Range } from "../../core/time.ts";
import { resemblance, SAME_PICTURE, unexplained } from "./compare.ts";
import { LEAST_CUT_CHANGE } from "./cuts.ts";
import { paletteGap } from "./palette.ts";
import type { Sample } from "./sample.ts";

export interface Gop extends Range {
  /** Whether one of its frames is unusually large, as the first after a cut is. */
  readonly surges: boolean;
}

/** Keyframes whose colours differ by more than this, in levels, may have a fade or a dissolve between them. */
const SAME_COLOURS = 4.8;
/** Twice what unrelated pictures reach by chance. Colours cannot tell: two cameras in one room see the same ones. */
const SAME_VIEW = 0.5;
/** A keyframe is on schedule if its GOP is as long as one beside it, give or take this many frames. */
const SCHEDULE_SLACK = 2;
/** Skipping a shorter GOP saves little, and a whole shot could hide in a longer one. */
const SHORTEST_FRAMES = 8;
const LONGEST_SECONDS = 10.5;
/** Shake shows only from frame to frame, so where the picture moves, one GOP in this many is decoded anyway. */
const SAMPLED_GOPS = 8;

/** Whether a GOP could be skipped, if its keyframe and the next turn out alike. */
export function maySkip(gop: Gop, fps: number): boolean {
  return !gop.surges && lengthOf(gop) >= SHORTEST_FRAMES && lengthOf(gop) <= LONGEST_SECONDS * fps;
}

/** The GOPs in which one shot lasts up to the next keyframe. `keyframes` is indexed by frame number. */
export function skippableGops(
  gops: readonly Gop[],
  keyframes: ReadonlyMap<number, Sample>,
  fps: number,
): Gop[] {
  let skippedInARow = 0;
  return gops.filter((gop, index) => {
    const [first, next] = [keyframes.get(gop.from), keyframes.get(gop.to)];
    const isCandidate = first && next && maySkip(gop, fps);
    if (isCandidate && unexplained(first, next) < LEAST_CUT_CHANGE) return true;
    const isScheduled = [gops[index - 1], gops[index + 1]].some(
      (other) => other && Math.abs(lengthOf(other) - lengthOf(gop)) <= SCHEDULE_SLACK,
    );
    // An early keyframe may mark a jump cut, so around one the outlines must agree more closely.
    const needed = isScheduled ? SAME_VIEW : SAME_PICTURE;
    const isSameView =
      isCandidate && resemblance(first, next) >= needed && paletteGap(first, next) < SAME_COLOURS;
    skippedInARow = isSameView ? (skippedInARow + 1) % SAMPLED_GOPS : 0;
    return skippedInARow > 0;
  });
}
