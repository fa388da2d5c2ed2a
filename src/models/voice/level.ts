import { clamp, mean } from "../../core/numbers.ts";
import { HighPass } from "../speech/high-pass.ts";
import { TICK_SAMPLES } from "../speech/ticks.ts";

// In dB, below the window's loudest moment.
/** Sound down to this level is left as it is, so that speech keeps its contrast with its background. */
const UNTOUCHED_DEPTH = 15;
const MOST_GAIN = 30;

// In ticks.
const PEAK_REACH = 50;
const SMOOTHING_REACH = 25;

/**
 * A window without its rumble, with its quiet parts raised, and with a variance of 1. The model scales each
 * window as a whole, so it would miss a quiet voice that shares one with a loud voice.
 */
export function levelled(samples: Float32Array): Float32Array {
  const filter = new HighPass();
  const sound = samples.map((sample) => filter.next(sample));
  const gains = gainsFor(sound);
  for (let at = 0; at < sound.length; at++) {
    sound[at] = (sound[at] ?? 0) * (gains[Math.floor(at / TICK_SAMPLES)] ?? 1);
  }
  const scale = 1 / Math.sqrt(powerOf(sound));
  return sound.map((sample) => sample * scale);
}

/** One factor for each tick. */
function gainsFor(sound: Float32Array): Float32Array {
  const levels = new Float32Array(Math.ceil(sound.length / TICK_SAMPLES)).map(
    (_, tick) => 10 * Math.log10(powerOf(sound.subarray(tick * TICK_SAMPLES, (tick + 1) * TICK_SAMPLES))),
  );
  const around = (values: Float32Array, tick: number, reach: number): Float32Array =>
    values.subarray(Math.max(tick - reach, 0), tick + reach + 1);
  const untouched = greatest(levels) - UNTOUCHED_DEPTH;
  const gains = levels.map((_, tick) =>
    clamp(untouched - greatest(around(levels, tick, PEAK_REACH)), 0, MOST_GAIN),
  );
  return gains.map((_, tick) => 10 ** (mean(around(gains, tick, SMOOTHING_REACH)) / 20));
}

function greatest(values: Float32Array): number {
  let most = -Infinity;
  for (let at = 0; at < values.length; at++) most = Math.max(most, values[at] ?? most);
  return most;
}

/** The mean square, and never 0. */
function powerOf(sound: Float32Array): number {
  let total = 0;
  for (let at = 0; at < sound.length; at++) total += (sound[at] ?? 0) ** 2;
  return total / sound.length + 1e-12;
}
