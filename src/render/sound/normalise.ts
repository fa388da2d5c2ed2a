import { clamp, roundTo } from "../../core/numbers.ts";
import { SAMPLE_RATE } from "../../core/time.ts";
import { type Filter, filter } from "../../media/filter.ts";
import type { Levels } from "./meter.ts";

/** A stored mix, and the two things that can be done with it. */
export interface StoredMix {
  /** In LUFS. */
  readonly loudness: number;
  /** Its largest sample, in dBFS. */
  readonly peak: number;
  /** Its loudness after some filters, without encoding it. */
  measure(filters: readonly Filter[]): Promise<number>;
  /** Encodes it through some filters, and measures the file. */
  encode(filters: readonly Filter[]): Promise<Levels>;
}

/** The promise is 0.5 LU and -1 dBTP. These leave room for the meter's rounding. */
const MOST_LOUDNESS_ERROR = 0.45;
const MOST_TRUE_PEAK = -1.05;
/** Before encoding the aim is closer, as a codec moves the loudness a little. */
const AIMED_LOUDNESS_ERROR = 0.25;
/** Lossy encoding raises peaks, so the limiter starts below the promise. */
const FIRST_CEILING = -1.6;
/** Taking up to this many decibels off the peaks hardly changes the loudness. */
const LIGHT_LIMITING = 2;
const MOST_MEASUREMENTS = 5;
const MOST_ENCODES = 6;

export function limiter(decibels: number): Filter {
  return filter("alimiter", { limit: 10 ** (decibels / 20), level: 0, latency: 1 });
}

/**
 * Encodes a mix at a target loudness, and returns the loudness that it reached. The gain is found before
 * encoding, so a second encode is needed only if the codec pushes a peak too high or changes the loudness.
 */
export async function normalise(mix: StoredMix, target: number): Promise<number> {
  let [gain, ceiling] = [target - mix.loudness, FIRST_CEILING];
  /** What the codec adds to the loudness. */
  let codecShift = 0;
  for (let encodes = 1; ; encodes++) {
    const isLimited = mix.peak + gain > ceiling + LIGHT_LIMITING;
    const found = isLimited ? await searchGain(mix, target - codecShift, gain, ceiling) : undefined;
    gain = found?.gain ?? gain;
    const { loudness, peak } = await mix.encode(levelled(gain, ceiling));
    const isOutOfReach = found && Math.abs(found.loudness + codecShift - target) > MOST_LOUDNESS_ERROR;
    const isSettled = isOutOfReach || Math.abs(loudness - target) <= MOST_LOUDNESS_ERROR;
    if ((isSettled && peak <= MOST_TRUE_PEAK) || encodes === MOST_ENCODES) return loudness;
    if (found) codecShift = loudness - found.loudness;
    if (!isOutOfReach) gain = roundTo(gain + target - loudness, 2);
    if (peak > MOST_TRUE_PEAK) ceiling -= peak - MOST_TRUE_PEAK + 0.2;
  }
}

/** Once the limiter is at work, a decibel of gain buys less than a decibel of loudness. This finds how much. */
async function searchGain(
  mix: StoredMix,
  target: number,
  firstGain: number,
  ceiling: number,
): Promise<{ gain: number; loudness: number }> {
  let latest = { gain: firstGain, loudness: await mix.measure(levelled(firstGain, ceiling)) };
  let slope = 1;
  for (
    let count = 1;
    count < MOST_MEASUREMENTS && Math.abs(latest.loudness - target) > AIMED_LOUDNESS_ERROR;
    count++
  ) {
    const gain = roundTo(latest.gain + (target - latest.loudness) / slope, 2);
    const loudness = await mix.measure(levelled(gain, ceiling));
    slope = clamp((loudness - latest.loudness) / (gain - latest.gain), 0.4, 1);
    latest = { gain, loudness };
  }
  return latest;
}

function levelled(gain: number, ceiling: number): Filter[] {
  const resample = (rate: number): Filter => filter("aresample", { osr: rate });
  // Peaks between samples show at four times the rate.
  return [
    filter("volume", { volume: `${gain}dB` }),
    resample(4 * SAMPLE_RATE),
    limiter(ceiling),
    resample(SAMPLE_RATE),
  ];
}
