import { memo } from "../../core/memo.ts";
import { decibels, quantile } from "../../core/numbers.ts";
import { eachFrame, lengthOf, type Range, runsOf } from "../../core/time.ts";
import { bridged } from "../../models/speech/ticks.ts";
import type { Envelope } from "./envelope.ts";

/** A sound stands out if it lies this many dB above the background. */
const LEAST_RISE = 8;
const FAINTEST_DB = -85;
/** A pause lies at least this many dB below the voice. */
const LEAST_PAUSE_DEPTH = 15;
/** What a gate or a denoiser leaves in a pause can have a pitch and stand out, but lies more dB below the voice. */
const MOST_VOWEL_DEPTH = 50;
/** A voice's `timbreRange` is more than this. */
export const LEAST_TIMBRE_RANGE = 1.1;

// In ticks.
/** The background is judged afresh this often, from the sound this far to either side. */
const BACKGROUND_STEP = 50;
const BACKGROUND_REACH = 200;
const SHORTEST_VOWEL = 3;
const SHORTEST_SOUND = 6;
const SHORTEST_PAUSE = 5;

interface Levels {
  /** In dB, for each tick. */
  levels: Float32Array;
  standsOut(tick: number): boolean;
}

const knownLevels = new WeakMap<Envelope, Levels>();

export function envelopeLevels(envelope: Envelope): Levels {
  return memo(knownLevels, envelope, () => {
    const levels = envelope.power.map(decibels);
    return { levels, standsOut: prominence(levels) };
  });
}

/** The ticks of some voiced ranges that have a pitch and stand out from the background. */
export function vowelsIn(envelope: Envelope, voiced: readonly Range[]): Range[] {
  const { levels, standsOut } = envelopeLevels(envelope);
  return voiced
    .flatMap((range) => {
      const faintest = quantile(levels.subarray(range.from, range.to), 0.9) - MOST_VOWEL_DEPTH;
      const isHeard = (tick: number): boolean => standsOut(tick) && (levels[tick] ?? 0) > faintest;
      return runsOf(range, (tick) => isHeard(tick) && Boolean(envelope.pitch[tick]));
    })
    .filter((vowel) => lengthOf(vowel) >= SHORTEST_VOWEL);
}

/** The sound of some voiced ranges, without the pauses that the detector runs through. */
export function voiceSoundsIn(envelope: Envelope, voiced: readonly Range[]): Range[] {
  const { levels, standsOut } = envelopeLevels(envelope);
  const sounds = voiced.flatMap((range) => {
    // In loud noise a voice hardly stands out, and then nothing is surely a pause.
    const faintest = quantile(levels.subarray(range.from, range.to), 0.9) - LEAST_PAUSE_DEPTH;
    return runsOf(range, (tick) => standsOut(tick) || (levels[tick] ?? 0) > faintest);
  });
  return bridged(sounds, SHORTEST_PAUSE).filter((sound) => lengthOf(sound) >= SHORTEST_SOUND);
}

/** The ratio between the bright and the dull moments of a range's louder ticks. A beep's is 1. */
export function timbreRange(envelope: Envelope, range: Range): number {
  const timbres = louderTicks(envelope, range).map((tick) => envelope.brightness[tick] ?? 0);
  return quantile(timbres, 0.85) / quantile(timbres, 0.15);
}

/** The louder half of a range, less whatever is 20 dB below its peak. */
export function louderTicks({ power }: Envelope, range: Range): number[] {
  const powers = power.subarray(range.from, range.to);
  const faintest = Math.max(quantile(powers, 0.5), quantile(powers, 0.95) / 100);
  return eachFrame(range, (tick) => tick).filter((tick) => (power[tick] ?? 0) >= faintest);
}

/** A test of whether a tick stands out from the background around it, however loud its neighbours are. */
export function prominence(levels: Float32Array): (tick: number) => boolean {
  const riseAt = riseOver(levels);
  return (tick) => riseAt(tick) > 0;
}

/** The dB by which a tick is louder than it must be to stand out from the background. */
export function riseOver(levels: Float32Array): (tick: number) => number {
  // Each is worked out when it is first needed, which spreads the cost of a long recording over several steps.
  const backgrounds: number[] = new Array(Math.ceil(levels.length / BACKGROUND_STEP));
  return (tick) => {
    const step = Math.floor(tick / BACKGROUND_STEP);
    const middle = (step + 0.5) * BACKGROUND_STEP;
    backgrounds[step] ??= quantile(
      levels.subarray(Math.max(middle - BACKGROUND_REACH, 0), middle + BACKGROUND_REACH),
      0.04,
    );
    return (levels[tick] ?? -Infinity) - Math.max(backgrounds[step] + LEAST_RISE, FAINTEST_DB);
  };
}
