import { memo } from "../../core/memo.ts";
import { firstIndex, mean } from "../../core/numbers.ts";
import { distance, resemblance, unexplained } from "./compare.ts";
import type { Sample } from "./sample.ts";

/** A change from one sample to the next. */
export interface Step {
  readonly before: Sample;
  readonly after: Sample;
  readonly distance: number;
}

export interface Jump extends Step {
  /** 1 or more for a cut. */
  readonly strength: number;
}

/** A smaller change, in levels, is never a cut. */
export const LEAST_CUT_CHANGE = 5;
/** Nor is one that movement or a flash explains, all but this share. */
const LEAST_LASTING_SHARE = 0.2;
/** A picture that is back within this time was only interrupted. */
const FLASH_SECONDS = 0.24;
/** A cut stands out from the steps this near to it. */
const NEIGHBOUR_SECONDS = 0.15;
/** Unrelated pictures resemble each other up to this much by chance. */
const CHANCE_RESEMBLANCE = 0.25;
/** Pictures that resemble each other this much differ only in their lighting. */
const SAME_PICTURE = 0.8;
/** How many times its neighbours' change a cut between unrelated pictures must make. */
const LEAST_RATIO = 1.9;
const LEAST_PLAIN_RATIO = 1.1;

/** The steps that stand out from their neighbours, each with its claim to be a cut. */
export function findJumps(samples: readonly Sample[], fps: number): Jump[] {
  const steps = samples.flatMap((after, index) => {
    const before = samples[index - 1];
    return before && !before.standsForGop ? [{ before, after, distance: distance(before, after) }] : [];
  });
  const followsGop = new Set(samples.filter((_, index) => samples[index - 1]?.standsForGop));
  const around = ({ after: { frame } }: Step, seconds: number): Step[] =>
    steps.slice(
      firstIndex(steps, ({ after }) => after.frame >= frame - Math.max(1, seconds * fps)),
      firstIndex(steps, ({ after }) => after.frame > frame + Math.max(1, seconds * fps)),
    );
  const changes = new Map<Step, number>();
  const changeIn = (step: Step): number =>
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
      (_, side) => !(side === 0 ? followsGop.has(step.before) : step.after.standsForGop),
    );
    const usual = (measure: (other: Step) => number): number =>
      mean(known.map((side) => Math.max(0, ...side.map(measure))));
    // Allowing for movement is slow, and the plain distances rule out most steps.
    if (step.distance < LEAST_PLAIN_RATIO * usual((other) => other.distance)) return [];
    if (changeIn(step) < Math.max(LEAST_CUT_CHANGE, LEAST_LASTING_SHARE * step.distance)) return [];
    const ratio = changeIn(step) / (usual(changeIn) + 1);
    if (ratio < 1) return [];
    return [{ ...step, strength: ratio / ratioNeeded(step, around(step, FLASH_SECONDS)) }];
  });
}

/** The least change between a picture shortly before a step and one shortly after it. */
function lastingChange(step: Step, nearby: readonly Step[], flashFrames: number): number {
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

/** The more the two sides have in common, the more a step must stand out, as a jump cut in a still scene does. */
function ratioNeeded({ before, after }: Step, nearby: readonly Step[]): number {
  // A flash may blind the camera at first, and let the picture through only as it fades.
  const alike = Math.max(
    resemblance(before, after),
    resemblance(before, nearby.at(-1)?.after ?? after),
    resemblance(nearby[0]?.before ?? before, after),
  );
  const strangeness = Math.min(1, (SAME_PICTURE - alike) / (SAME_PICTURE - CHANCE_RESEMBLANCE));
  return strangeness > 0 ? LEAST_RATIO / strangeness ** 1.5 : Infinity;
}
