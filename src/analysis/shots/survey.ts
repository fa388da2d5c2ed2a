// Most footage has few transitions. Its keyframes, and the sizes of its frames, show where there is none.
import { lengthOf, type Range } from "../../core/time.ts";
import { resemblance, unexplained } from "./compare.ts";
import { LEAST_CUT_CHANGE } from "./cuts.ts";
import { paletteGap } from "./palette.ts";
import type { Sample } from "./sample.ts";

export interface Gop extends Range {
  /** Whether one of its frames is unusually large, as the first after a cut is. */
  readonly surges: boolean;
}

/** Keyframes whose colours are closer than this, in levels, show one scene. */
const SAME_SCENE = 4.8;
/** An encoder may put an early keyframe on a cut within a scene, so around one the outlines must agree too. */
const SAME_PICTURE = 0.8;
/** A keyframe is on schedule if its GOP is as long as one beside it, give or take this many frames. */
const SCHEDULE_SLACK = 2;
/** Shorter GOPs are mostly keyframe, and whole shots could hide in longer ones. */
const SHORTEST_FRAMES = 8;
const LONGEST_SECONDS = 10.5;
/** Shake shows only from frame to frame, so of a moving picture one GOP in this many is decoded anyway. */
const SAMPLED_GOPS = 8;

/** Whether a GOP's keyframes could spare decoding it. */
export function mayBeUneventful(gop: Gop, fps: number): boolean {
  return !gop.surges && lengthOf(gop) >= SHORTEST_FRAMES && lengthOf(gop) <= LONGEST_SECONDS * fps;
}

/** The GOPs in which one shot goes on up to the next keyframe, given the keyframes by their frames. */
export function uneventful(gops: readonly Gop[], keyframes: ReadonlyMap<number, Sample>, fps: number): Gop[] {
  let unseen = 0;
  return gops.filter((gop, index) => {
    const [first, next] = [keyframes.get(gop.from), keyframes.get(gop.to)];
    const isPlain = first && next && mayBeUneventful(gop, fps);
    if (isPlain && unexplained(first, next) < LEAST_CUT_CHANGE) return true;
    const isScheduled = [gops[index - 1], gops[index + 1]].some(
      (other) => other && Math.abs(lengthOf(other) - lengthOf(gop)) <= SCHEDULE_SLACK,
    );
    const goesOn =
      isPlain &&
      (isScheduled || resemblance(first, next) >= SAME_PICTURE) &&
      paletteGap(first, next) < SAME_SCENE;
    unseen = goesOn ? (unseen + 1) % SAMPLED_GOPS : 0;
    return unseen > 0;
  });
}
