import { clamp, quantile } from "../../core/numbers.ts";
import type { Range } from "../../core/time.ts";
import { fileTime, groupTime } from "../../media/group.ts";
import type { PlacedFile } from "./place.ts";
import { SYNC_TICKS_PER_SECOND, type SyncSound } from "./recording.ts";

export const STEPS_PER_SECOND = 10;

/** How loud a file is at each step of the group's clock. It runs from the step `from` to `to`. */
export interface FileLevels extends Range {
  readonly entry: PlacedFile;
  /** Whose microphone the user says it is. */
  readonly speaker: string | null;
  /** Whether it was placed to record voices, as a camera's own microphone is not. */
  readonly isRecorder: boolean;
  /** If the file has a person on each channel: the levels of each. */
  readonly channels: readonly FileLevels[];
  readonly peak: number;
  /** Mean squares. They are 0 while it does not run. */
  readonly power: Float32Array;
  /** The mean squares of its loud moments and of its background. */
  readonly loud: number;
  readonly noise: number;
}

/** How a microphone's level stands to that of others, in decibels. */
export interface Contrast {
  /** Midway between its lead on the voice that it hears best and on the one that it hears worst. */
  readonly middle: number;
  /** Half the distance between those two. It is near 0 if it hears the same as the others do. */
  readonly isolation: number;
}

/** Gated or synthetic silence is taken to be this far below the voice. */
const LEAST_NOISE = 1e-6;
/** Levels are compared where either is within 13 dB of its loud moments, which leaves out echoes and noise. */
const SPEAKING = 0.05;
/** In the comparison, as many seconds at each extreme are taken for knocks and coughs. */
const OUTLIERS = { share: 0.02, most: 4 };

export function toDecibels(power: number): number {
  return 10 * Math.log10(power);
}

export function fileLevels(
  entry: PlacedFile,
  { power, peak, channels }: SyncSound,
  steps: number,
): FileLevels {
  const levelsOf = (own: Float32Array, speaker: string | null): FileLevels => ({
    ...inSteps(entry, own, steps),
    entry,
    peak,
    speaker,
    isRecorder: !entry.file.picture || channels.length > 0,
    channels: [],
  });
  return {
    // A camera that records everybody's microphones has the speaker whom it shows.
    ...levelsOf(power, channels.length > 0 ? null : entry.speaker),
    channels: channels.map((own, channel) => levelsOf(own, entry.channelSpeakers[channel] ?? null)),
  };
}

function inSteps(
  entry: PlacedFile,
  own: Float32Array,
  steps: number,
): Pick<FileLevels, "from" | "to" | "power" | "loud" | "noise"> {
  const stepAt = (time: number): number => Math.round(groupTime(entry, time) * STEPS_PER_SECOND);
  const tickAt = (step: number): number =>
    Math.round(fileTime(entry, step / STEPS_PER_SECOND) * SYNC_TICKS_PER_SECOND);
  const [from, to] = [stepAt(entry.start), stepAt(entry.end)];
  const power = new Float32Array(steps);
  for (let step = from; step < to; step++) {
    const [first, last] = [tickAt(step), tickAt(step + 1)];
    let total = 0;
    for (let tick = first; tick < last; tick++) total += own[tick] ?? 0;
    power[step] = total / (last - first);
  }
  const loud = quantile(power.subarray(from, to), 0.98) + 1e-12;
  const noise = Math.max(quantile(power.subarray(from, to), 0.05), LEAST_NOISE * loud);
  return { from, to, power, loud, noise };
}

/** Compares two series of powers second by second, within some ranges. Undefined if there is no speech in those. */
export function contrastOf(
  own: Float32Array,
  others: Float32Array,
  ranges: readonly Range[],
): Contrast | undefined {
  const seconds = ranges.flatMap(({ from, to }) =>
    Array.from(
      { length: Math.floor((to - from) / STEPS_PER_SECOND) },
      (_, index) => from + index * STEPS_PER_SECOND,
    ),
  );
  const [mine, theirs] = [bySecond(own, seconds), bySecond(others, seconds)];
  const leads = seconds
    .flatMap((_, index) => {
      const [a, b] = [mine.sums[index] ?? 0, theirs.sums[index] ?? 0];
      return a > SPEAKING * mine.loud || b > SPEAKING * theirs.loud ? toDecibels(a / b) : [];
    })
    .sort((a, b) => a - b);
  const skipped = clamp(Math.round(OUTLIERS.share * leads.length), leads.length > 8 ? 1 : 0, OUTLIERS.most);
  const [lowest, highest] = [leads[skipped], leads.at(-1 - skipped)];
  if (lowest === undefined || highest === undefined) return undefined;
  // The middle third is crosstalk, or a third voice.
  const third = (highest - lowest) / 3;
  const worst = quantile(
    leads.filter((lead) => lead <= lowest + third),
    0.5,
  );
  const best = quantile(
    leads.filter((lead) => lead >= highest - third),
    0.5,
  );
  return { middle: (best + worst) / 2, isolation: (best - worst) / 2 };
}

/** The energy above the background in each of some seconds, and that of the loud ones. */
function bySecond(power: Float32Array, starts: readonly number[]): { sums: number[]; loud: number } {
  const steps = starts.map((start) => power.subarray(start, start + STEPS_PER_SECOND));
  const noise =
    STEPS_PER_SECOND *
    quantile(
      steps.map((second) => Math.min(...second)),
      0.2,
    );
  const totals = steps.map((second) => second.reduce((total, value) => total + value, 0));
  const loud = quantile(totals, 0.98) + 1e-12;
  return { sums: totals.map((total) => Math.max(total - noise, noise / 2, 1e-4 * loud)), loud };
}
