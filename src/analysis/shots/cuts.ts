import { memo } from "../../core/memo.ts";
import { firstIndex, mean } from "../../core/numbers.ts";
import { distance, resemblance, SAME_PICTURE, unexplained } from "./compare.ts";
import { type Sample, type Step, stepsIn, THUMBNAIL } from "./sample.ts";
import { isScroll } from "./scroll.ts";

interface MeasuredStep extends Step {
  readonly distance: number;
}

export interface CutCandidate extends Step {
  /** 1 or more for a cut. */
  readonly strength: number;
}

/** Skipped frames make movement look faster, so a cut may at first seem this much weaker than it is. */
export const SUSPECT_STRENGTH = 0.7;
/** A smaller change, in levels, is never a cut. */
export const LEAST_CUT_CHANGE = 5;
/** At least this share of a cut's change is left after allowing for movement and flashes. */
const LEAST_LASTING_SHARE = 0.2;
/** A picture that returns within this time was interrupted by a flash, not cut. */
export const FLASH_SECONDS = 0.24;
/** A step is compared with the others within this time. */
const NEIGHBOUR_SECONDS = 0.15;
/** Unrelated pictures resemble each other up to this much by chance. */
const CHANCE_RESEMBLANCE = 0.25;
/** A cut between unrelated pictures changes at least this many times as much as the steps around it. */
const LEAST_RATIO = 1.9;
/** The same before motion compensation. */
const LEAST_PLAIN_RATIO = 1.1;
/** Where the steps around one change less than this, in levels, the picture may be a screen. */
const STILL = 0.3;
/** A screen that has scrolled still resembles itself this much. */
const SCROLLED = 0.35;

/** The steps that stand out from their neighbours, each with a score for being a cut. */
export function findCutCandidates(samples: readonly Sample[], fps: number): CutCandidate[] {
  const steps = stepsIn(samples).map(({ before, after }) => ({
    before,
    after,
    distance: distance(before, after),
  }));
  const followsGop = new Set(samples.filter((_, index) => samples[index - 1]?.skipsGop));
  const around = ({ after: { frame } }: MeasuredStep, seconds: number): MeasuredStep[] =>
    steps.slice(
      firstIndex(steps, ({ after }) => after.frame >= frame - Math.max(1, seconds * fps)),
      firstIndex(steps, ({ after }) => after.frame > frame + Math.max(1, seconds * fps)),
    );
  const changes = new Map<MeasuredStep, number>();
  const changeIn = (step: MeasuredStep): number =>
    memo(changes, step, () => lastingChange(step, around(step, FLASH_SECONDS), FLASH_SECONDS * fps));

  return steps.flatMap((step) => {
    if (step.distance < LEAST_CUT_CHANGE) return [];
    const neighbours = around(step, NEIGHBOUR_SECONDS);
    const sides = [
      neighbours.slice(0, neighbours.indexOf(step)),
      neighbours.slice(neighbours.indexOf(step) + 1),
    ];
    const largest = sides.map((side) => side.sort((a, b) => b.distance - a.distance).slice(0, 2));
    // Where a side has not been decoded, nothing is known of its movement.
    const known = largest.filter(
      (_, side) => !(side === 0 ? followsGop.has(step.before) : step.after.skipsGop),
    );
    const usual = (measure: (other: MeasuredStep) => number): number =>
      mean(known.map((side) => Math.max(0, ...side.map(measure))));
    // Allowing for movement is slow, and the plain distances rule out most steps.
    if (step.distance < LEAST_PLAIN_RATIO * usual((other) => other.distance)) return [];
    if (changeIn(step) < Math.max(LEAST_CUT_CHANGE, LEAST_LASTING_SHARE * step.distance)) return [];
    const ratio = changeIn(step) / (usual(changeIn) + 1);
    if (ratio < 1) return [];
    const isScreen =
      usual((other) => other.distance) < STILL && resemblance(step.before, step.after) > SCROLLED;
    if (isScreen && isScroll(step, { x: 0, y: 0, ...THUMBNAIL })) return [];
    return [{ ...step, strength: ratio / ratioNeeded(step, around(step, FLASH_SECONDS)) }];
  });
}

/** The least change between a picture shortly before a step and one shortly after it. */
function lastingChange(step: MeasuredStep, nearby: readonly MeasuredStep[], flashFrames: number): number {
  let closest = step;
  for (const { before, after: gone } of nearby) {
    for (const { after } of nearby) {
      const spans = gone.frame <= step.after.frame && after.frame >= step.after.frame;
      if (!spans || after.frame - gone.frame > flashFrames) continue;
      const across = { before, after, distance: distance(before, after) };
      if (across.distance < closest.distance) closest = across;
    }
  }
  return Math.min(...[...new Set([step, closest])].map(({ before, after }) => unexplained(before, after)));
}

/** The more alike the two sides are, the more a step must stand out to be a cut. A jump cut in a still scene does. */
function ratioNeeded({ before, after }: MeasuredStep, nearby: readonly MeasuredStep[]): number {
  // The frame next to a flash may be washed out, so frames further off are compared too.
  const alike = Math.max(
    resemblance(before, after),
    resemblance(before, nearby.at(-1)?.after ?? after),
    resemblance(nearby[0]?.before ?? before, after),
  );
  const dissimilarity = Math.min(1, (SAME_PICTURE - alike) / (SAME_PICTURE - CHANCE_RESEMBLANCE));
  return dissimilarity > 0 ? LEAST_RATIO / dissimilarity ** 1.5 : Infinity;
}
