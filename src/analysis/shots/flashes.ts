// A flash hides the picture. If another is there afterwards, either a cut or a whip pan has brought it.
import { distance, resemblance } from "./compare.ts";
import { FLASH_SECONDS } from "./cuts.ts";
import { isBlank, type Sample, type Step, stepsIn } from "./sample.ts";
import { clearOf, type Transition } from "./transition.ts";

/** Counted from black. */
const WHITE = 219;
/** A flash goes at least this share of the way to white and this many levels, all at once. */
const LEAST_RISE = { share: 0.55, levels: 45 };
/** While it dies away, each frame is this many levels darker than the last. */
const LEAST_FALL = 12;
/** The least `movementAround` a flash in a whip pan, and the most around one on a cut. */
const MOVEMENT = { inPan: 0.3, atCut: 0.2 };
/** The pictures on either side of a hidden cut resemble each other less than this. */
const UNRELATED = 0.3;

/** Takes back the transitions at a flash during a whip pan, and adds the cuts that a flash has hidden. */
export function judgeFlashes(
  samples: readonly Sample[],
  found: readonly Transition[],
  fps: number,
): Transition[] {
  const flashes = flashesIn(samples, fps);
  const inPans = flashes.filter((flash) => movementAround(flash, samples) >= MOVEMENT.inPan);
  const kept = found.filter(
    ({ at }) => !inPans.some(({ before, after }) => at > before.frame && at <= after.frame + 1),
  );
  const hidden = flashes
    .filter(
      (flash) =>
        movementAround(flash, samples) <= MOVEMENT.atCut &&
        !isBlank(flash.before) &&
        !isBlank(flash.after) &&
        resemblance(flash.before, flash.after) < UNRELATED,
    )
    .map(({ before, after }) => ({ from: before.frame, to: after.frame + 1, at: after.frame }));
  return [...kept, ...clearOf(kept, hidden)];
}

/** The samples on either side of each flash. */
function flashesIn(samples: readonly Sample[], fps: number): Step[] {
  const steps = stepsIn(samples);
  return steps.flatMap(({ before, after: peak }, index) => {
    const outshines = ({ brightness }: Sample): boolean =>
      peak.brightness - brightness > Math.max(LEAST_RISE.levels, LEAST_RISE.share * (WHITE - brightness));
    if (!outshines(before)) return [];
    const after = steps
      .slice(index + 1, index + 1 + FLASH_SECONDS * fps)
      .find(({ after }, later) => outshines(after) && !falls(steps[index + later + 2]))?.after;
    return after && after.frame <= peak.frame + FLASH_SECONDS * fps ? { before, after } : [];
  });
}

function falls(step: Step | undefined): boolean {
  return !!step && step.before.brightness - step.after.brightness >= LEAST_FALL;
}

/** The larger of the steps just before and after a flash, as a share of the change across it. */
function movementAround({ before, after }: Step, samples: readonly Sample[]): number {
  const [earlier = before, later = after] = [
    samples[samples.indexOf(before) - 1],
    samples[samples.indexOf(after) + 1],
  ];
  return Math.max(distance(earlier, before), distance(after, later)) / distance(before, after);
}
