import { firstIndex, mean } from "../../core/numbers.ts";
import type { Range } from "../../core/time.ts";
import { distance, resemblance, unexplained } from "./compare.ts";
import { CELLS, isBlank, type Sample } from "./sample.ts";
import type { Transition } from "./transition.ts";

/** The lengths that are tried. Longer dissolves are found by their middle part. */
const LENGTHS_IN_SECONDS = [0.2, 0.3, 0.45, 0.65, 0.9, 1.3, 2, 3];
/** Half-way through a dissolve there is half the detail of its ends. Movement leaves it whole. */
const MOST_DETAIL_LEFT = 0.8;
/** The ends must differ by this many levels, and resemble each other less than this. */
const LEAST_CHANGE = 10;
const MOST_RESEMBLANCE = 0.6;
/** The sum of all that speaks against a dissolve; see `doubtAbout`. */
const MOST_DOUBT = 0.96;
/** Every third cell is enough to tell a mixture. */
const STRIDE = 3;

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
  if (!first || !last || isBlank(first) || isBlank(last)) return undefined;
  if (middle.detail > (MOST_DETAIL_LEFT * (first.detail + last.detail)) / 2) return undefined;
  if (distance(first, last) < LEAST_CHANGE) return undefined;
  const unmix = unmixer(first, last);
  const { old, fresh } = unmix(middle);
  if (Math.min(old, fresh) < 0.15 || Math.max(old, fresh) > 0.7) return undefined;
  const doubt = doubtAbout(first, samples.slice(low + 1, high), last, unmix);
  return doubt < MOST_DOUBT
    ? { from: first.frame, to: last.frame + 1, at: middle.frame, first, last, doubt }
    : undefined;
}

/** How far the frames between two pictures are from a steady mixing of them, in their look and in their detail. */
function doubtAbout(first: Sample, between: readonly Sample[], last: Sample, unmix: Unmix): number {
  const usualDetail = (first.detail + last.detail) / 2;
  const doubts = between.map((sample) => {
    const { fresh, old, misfit } = unmix(sample);
    const progress = (sample.frame - first.frame) / (last.frame - first.frame);
    const detail = (1 - progress) ** 2 * first.detail + progress ** 2 * last.detail;
    const unsteadiness = Math.abs((1 + fresh - old) / 2 - progress);
    return misfit + 2 * unsteadiness + (2 * Math.abs(sample.detail - detail)) / usualDetail;
  });
  return mean(doubts);
}

/** The shares of two pictures that best make up a sample, and what they leave over, against how they differ. */
type Unmix = (sample: Sample) => { old: number; fresh: number; misfit: number };

function unmixer(first: Sample, last: Sample): Unmix {
  // The ones keep the equations solvable when the two pictures are alike.
  const [firsts, lasts] = [covariance(first, first) + 1, covariance(last, last) + 1];
  const shared = covariance(first, last);
  const determinant = firsts * lasts - shared ** 2;
  return (sample) => {
    const [withFirst, withLast] = [covariance(first, sample), covariance(last, sample)];
    const old = (withFirst * lasts - withLast * shared) / determinant;
    const fresh = (withLast * firsts - withFirst * shared) / determinant;
    const residue = Math.max(0, covariance(sample, sample) - old * withFirst - fresh * withLast);
    return { old, fresh, misfit: 2 * Math.sqrt(residue / (firsts + lasts - 2 * shared)) };
  };
}

function covariance({ cells: a }: Sample, { cells: b }: Sample): number {
  const count = CELLS / STRIDE;
  let total = 0;
  for (let plane = 0; plane < a.length; plane += CELLS) {
    let ones = 0;
    let others = 0;
    let both = 0;
    for (let at = plane; at < plane + CELLS; at += STRIDE) {
      ones += a[at] ?? 0;
      others += b[at] ?? 0;
      both += (a[at] ?? 0) * (b[at] ?? 0);
    }
    total += both / count - (ones * others) / count ** 2;
  }
  return total;
}
