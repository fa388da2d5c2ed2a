import { firstIndex, mean } from "../../core/numbers.ts";
import type { Range } from "../../core/time.ts";
import { distance, resemblance, unexplained } from "./compare.ts";
import { isBlank, type Sample } from "./sample.ts";
import type { Transition } from "./transition.ts";

/** The lengths that are tried. Longer dissolves are found by their middle part. */
const LENGTHS_IN_SECONDS = [0.2, 0.3, 0.45, 0.65, 0.9, 1.3, 2, 3];
/** Half-way through a dissolve there is half the detail of its ends. Movement leaves it whole. */
const MOST_DETAIL_LEFT = 0.8;
/** The ends must differ by this many levels, and resemble each other less than this. */
const LEAST_CHANGE = 10;
const MOST_RESEMBLANCE = 0.6;
/** The mean over a dissolve's frames of `doubtAbout`. */
const MOST_DOUBT = 0.26;

interface Candidate extends Transition {
  first: Sample;
  last: Sample;
  doubt: number;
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
  const found: Transition[] = [];
  for (const { first, last, from, to, at } of candidates.sort((a, b) => a.doubt - b.doubt)) {
    if ([...found, ...others].some((other) => other.from < to && other.to > from)) continue;
    if (unexplained(first, last) < LEAST_CHANGE || resemblance(first, last) > MOST_RESEMBLANCE) continue;
    found.push({ from, to, at });
  }
  return found;
}

function candidateAround(middle: Sample, samples: readonly Sample[], reach: number): Candidate | undefined {
  const low = firstIndex(samples, ({ frame }) => frame > middle.frame - reach) - 1;
  const high = firstIndex(samples, ({ frame }) => frame >= middle.frame + reach);
  const [first, last] = [samples[low], samples[high]];
  if (!first || !last || high - low < 3 || isBlank(first) || isBlank(last)) return undefined;
  if (middle.detail > (MOST_DETAIL_LEFT * (first.detail + last.detail)) / 2) return undefined;
  // The middle alone rules out most.
  if (doubtAbout(first, middle, last) > 2 * MOST_DOUBT) return undefined;
  const doubt = mean(samples.slice(low + 1, high).map((sample) => doubtAbout(first, sample, last)));
  return doubt < MOST_DOUBT && distance(first, last) >= LEAST_CHANGE
    ? { from: first.frame, to: last.frame + 1, at: middle.frame, first, last, doubt }
    : undefined;
}

/**
 * How far a frame is from a steady mixing of two pictures. It goes by layout and detail, since both
 * outlast the movement within each shot.
 */
function doubtAbout(first: Sample, sample: Sample, last: Sample): number {
  const progress = (sample.frame - first.frame) / (last.frame - first.frame);
  let [stray, change] = [0, 0];
  for (let area = 0; area < sample.layout.length; area++) {
    const [old = 0, fresh = 0] = [first.layout[area], last.layout[area]];
    stray += Math.abs((sample.layout[area] ?? 0) - old - progress * (fresh - old));
    change += Math.abs(fresh - old);
  }
  const detail = (1 - progress) ** 2 * first.detail + progress ** 2 * last.detail;
  return stray / change + Math.abs(sample.detail - detail) / (first.detail + last.detail);
}
