import { firstIndex, mean } from "../../core/numbers.ts";
import type { Range } from "../../core/time.ts";
import { differentPictures, distance, LEAST_GRADUAL_CHANGE } from "./compare.ts";
import { isBlank, type Sample } from "./sample.ts";
import { clearOf, type Transition } from "./transition.ts";

/** The lengths that are tried. Longer dissolves are found by their middle part. */
const LENGTHS_IN_SECONDS = [0.2, 0.3, 0.45, 0.65, 0.9, 1.3, 2, 3];
/** The middle of a dissolve has half the detail of its ends, while movement keeps all of it. */
const MOST_DETAIL_LEFT = 0.8;
/** The largest mean `blendError` that a dissolve's frames may have. */
const MOST_ERROR = 0.26;

interface Candidate extends Transition {
  first: Sample;
  last: Sample;
  error: number;
}

/** Stretches whose frames are mixtures of two different pictures, and that hold no other transition. */
export function findDissolves(
  samples: readonly Sample[],
  others: readonly Range[],
  fps: number,
): Transition[] {
  const candidates = samples.flatMap((middle) =>
    LENGTHS_IN_SECONDS.flatMap(
      (seconds) => candidateAround(middle, samples, Math.max(2, (seconds * fps) / 2)) ?? [],
    ),
  );
  candidates.sort((a, b) => a.error - b.error);
  return clearOf(others, candidates, ({ first, last }) => differentPictures(first, last));
}

function candidateAround(middle: Sample, samples: readonly Sample[], reach: number): Candidate | undefined {
  const low = firstIndex(samples, ({ frame }) => frame > middle.frame - reach) - 1;
  const high = firstIndex(samples, ({ frame }) => frame >= middle.frame + reach);
  const [first, last] = [samples[low], samples[high]];
  if (!first || !last || high - low < 3 || isBlank(first) || isBlank(last)) return undefined;
  if (middle.detail > (MOST_DETAIL_LEFT * (first.detail + last.detail)) / 2) return undefined;
  // Checking the middle frame first rules out most candidates cheaply.
  if (blendError(first, middle, last) > 2 * MOST_ERROR) return undefined;
  const error = mean(samples.slice(low + 1, high).map((sample) => blendError(first, sample, last)));
  return error < MOST_ERROR && distance(first, last) >= LEAST_GRADUAL_CHANGE
    ? { from: first.frame, to: last.frame + 1, at: middle.frame, first, last, error }
    : undefined;
}

/**
 * How far a frame is from a linear blend of two pictures. It compares layout and detail, which the movement
 * within each shot hardly changes.
 */
function blendError(first: Sample, sample: Sample, last: Sample): number {
  const progress = (sample.frame - first.frame) / (last.frame - first.frame);
  let [deviation, change] = [0, 0];
  for (let area = 0; area < sample.layout.length; area++) {
    const [start = 0, end = 0] = [first.layout[area], last.layout[area]];
    deviation += Math.abs((sample.layout[area] ?? 0) - start - progress * (end - start));
    change += Math.abs(end - start);
  }
  const detail = (1 - progress) ** 2 * first.detail + progress ** 2 * last.detail;
  return deviation / change + Math.abs(sample.detail - detail) / (first.detail + last.detail);
}
