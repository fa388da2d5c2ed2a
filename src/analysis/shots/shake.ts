// A hand moves the picture back and forth. A pan, however uneven, moves it one way.
import { clamp, firstIndex, mean, sum } from "../../core/numbers.ts";
import { distance } from "./compare.ts";
import { perPair, perSample, type Sample, stepsIn } from "./sample.ts";
import { profilesOf } from "./texture.ts";

/** Movement is followed for this long on either side of a sample, and must be known for this long in all. */
const SECONDS = 0.5;
/** The furthest slide that is looked for, as a share of the frame. A small change can only be a short one. */
const REACH = { share: 0.25, pixelsPerLevel: 1.5 };
/** A step that changes less than this, in levels, comes from a steady camera. */
const STILL = 1;
/** The same for samples with a skipped GOP between them. */
const STILL_APART = 4;
/** After a slide, at most this share of the slopes is left unmatched. */
const MOST_MISMATCH = 0.75;

/** A slope counts for at most this many levels, so that a person who sways does not outweigh the room. */
const STEEPEST = 3;

/** Slopes, not levels, so that a change of exposure does not matter. */
const slopesOf = perSample((sample) => {
  const { columns, rows } = profilesOf(sample);
  return { x: slopesAlong(columns), y: slopesAlong(rows) };
});

const moveIn = perPair((before, after) => {
  const change = distance(before, after);
  if (change < STILL) return { x: 0, y: 0 };
  const [from, to] = [slopesOf(before), slopesOf(after)];
  return { x: slide(from.x, to.x, change), y: slide(from.y, to.y, change) };
});

/**
 * How far the picture moves only to come back, around one sample, in shares of its size a second.
 * Undefined if it moves, and too little was decoded to tell how.
 */
export function shakeAt(samples: readonly Sample[], sample: Sample, fps: number): number | undefined {
  const { frame } = sample;
  const steps = stepsIn(
    samples.slice(
      firstIndex(samples, (other) => other.frame >= frame - SECONDS * fps),
      firstIndex(samples, (other) => other.frame > frame + SECONDS * fps),
    ),
  );
  const seconds = sum(steps.map(({ before, after }) => after.frame - before.frame)) / fps;
  if (seconds < SECONDS) {
    const next = samples[firstIndex(samples, (other) => other.frame > frame)];
    return next && distance(sample, next) < STILL_APART ? 0 : undefined;
  }
  const undone = (axis: "x" | "y"): number => {
    const moves = steps.map(({ before, after }) => moveIn(before, after)[axis]);
    // The longest move each way is left out, as in a whip pan one may be a false match.
    const way = (signed: number[]): number => sum(signed.filter((move) => move > 0)) - Math.max(0, ...signed);
    return Math.min(way(moves), way(moves.map((move) => -move)));
  };
  return Math.hypot(undone("x"), undone("y")) / seconds;
}

/** How far some slopes have moved, as a share of their length. 0 if they changed in some other way. */
function slide(before: readonly number[], after: readonly number[], change: number): number {
  const reach = Math.min(REACH.share * before.length, REACH.pixelsPerLevel * change);
  let [best, least] = [0, mismatch(before, after, 0, Infinity)];
  for (let step = 1; step <= 2 * reach; step++) {
    const shift = step % 2 ? (step + 1) / 2 : -step / 2;
    const cost = mismatch(before, after, shift, least);
    if (cost < least) [best, least] = [shift, cost];
  }
  if (least >= MOST_MISMATCH * mean(before.map(Math.abs))) return 0;
  const [left = 0, middle = 0, right = 0] = [-1, 0, 1].map((by) =>
    mismatch(before, after, best + by, Infinity),
  );
  const fraction = (left - right) / (2 * (Math.max(left, right) - middle)) || 0;
  return (best + clamp(fraction, -0.5, 0.5)) / before.length;
}

function slopesAlong(levels: readonly number[]): number[] {
  return levels.slice(4).map((level, at) => clamp(level - (levels[at] ?? 0), -STEEPEST, STEEPEST));
}

/** The mean difference at every other place where two rows overlap after a shift. It stops counting at `limit`. */
function mismatch(a: readonly number[], b: readonly number[], shift: number, limit: number): number {
  const end = Math.min(a.length, a.length - shift);
  const count = (a.length - Math.abs(shift)) / 2;
  let total = 0;
  for (let at = Math.max(0, -shift); at < end && total <= limit * count; at += 2)
    total += Math.abs((a[at] ?? 0) - (b[at + shift] ?? 0));
  return total / count;
}
