import { clamp, decibels, quantile, sum } from "../../core/numbers.ts";
import type { Task } from "../../core/task.ts";
import { pacer } from "../../core/task.ts";
import { lengthOf, overlapping, type Range, runsOf, united, without } from "../../core/time.ts";
import type { Source } from "../../media/source.ts";
import { bridged } from "../../models/speech/ticks.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { findVoiceActivity, type VoiceActivity, voiceActivityKey } from "./activity.ts";
import { type Envelope, envelopeOf } from "./envelope.ts";
import { voiceProbabilities } from "./probabilities.ts";
import {
  envelopeLevels,
  LEAST_TIMBRE_RANGE,
  prominence,
  timbreRange,
  voiceSoundsIn,
  vowelsIn,
} from "./sounds.ts";

/** What may be somebody, though the detector is not sure. In ticks, in order and without overlaps. */
export interface FaintVoices {
  /** Such as a distant "yeah", a whisper or a laugh. */
  readonly sounds: readonly Range[];
  /** Those that are most likely a voice in a quiet room. */
  readonly likely: readonly Range[];
}

const VERSION = 1;

/** With less context than it was trained on, the model gives a lone word more weight. */
const WINDOWS = { ticks: 500, step: 250 };
const POSSIBLE = 0.33;
const LIKELY = 0.7;

// In ticks.
/** A window gets this second look only if it has this much without a voice. */
const LEAST_UNVOICED = 40;
const CLICK = 7;
const SHORTEST_PAUSE = 15;
const OUTBURST = { shortest: 30, longest: 300 };
const SURROUNDINGS = 200;

// In dB.
const OUTBURST_RISE = 16;
/** Surroundings are quiet below this level, or this far below the voices. */
const QUIET_ROOM = -45;
const QUIET_DEPTH = 15;

/** A laugh's `timbreRange` is more than this, and that of a burst of noise is less. */
const LEAST_OUTBURST_TIMBRE_RANGE = 1.3;

/** A second, more sensitive look at where no voice was found. Only a cut of all that needs it. */
export function findFaintVoices(runtime: Runtime, source: Source, task: Task): Promise<FaintVoices> {
  return runtime.cache.remember([...voiceActivityKey(source), "faint", VERSION], task, async (shared) => {
    const activity = await findVoiceActivity(runtime, source, shared);
    const isWanted = (window: Range): boolean =>
      without(window, overlapping(activity.voiced, window)).some((gap) => lengthOf(gap) >= LEAST_UNVOICED);
    const probabilities = await voiceProbabilities(runtime, source, { ...WINDOWS, isWanted }, shared);
    return faintVoicesIn(
      await envelopeOf(runtime, source, shared),
      activity,
      probabilities,
      pacer(shared.signal),
    );
  });
}

async function faintVoicesIn(
  envelope: Envelope,
  activity: VoiceActivity,
  probabilities: Float32Array,
  pace: () => Promise<void>,
): Promise<FaintVoices> {
  const whole = { from: 0, to: envelope.power.length };
  const unvoiced = without(whole, activity.voiced);
  // Weighted towards the treble, as breath on a microphone is loud but low.
  const treble = envelope.power.map((power, tick) =>
    decibels(power * ((envelope.brightness[tick] ?? 0) / 1000) ** 2),
  );
  await pace();
  const standsOut = prominence(medians(treble, CLICK));

  await pace();
  const isChanging = (sound: Range): boolean => timbreRange(envelope, sound) > LEAST_TIMBRE_RANGE;
  const possible = united(whole, [
    ...activity.doubtful,
    ...runsOf(whole, (tick) => (probabilities[tick] ?? 0) > POSSIBLE),
  ]);
  const heard = bridged(
    possible
      .flatMap((range) => without(range, overlapping(activity.voiced, range)))
      .flatMap((range) => runsOf(range, standsOut)),
    SHORTEST_PAUSE,
  ).filter((sound) => lengthOf(sound) > CLICK && isChanging(sound));

  await pace();
  // In music, much that is no voice would pass for one.
  const { levels } = envelopeLevels(envelope);
  const surroundingsOf = ({ from, to }: Range): number => {
    const near = { from: from - SURROUNDINGS, to: to + SURROUNDINGS };
    return medianIn(levels, without(near, [{ from, to }, ...without(near, overlapping(unvoiced, near))]));
  };
  const quiet = Math.max(QUIET_ROOM, medianIn(levels, activity.voiced) - QUIET_DEPTH);
  await pace();
  const candidates = [...heard, ...outburstsIn(envelope, treble, activity.voiced, unvoiced)];
  await pace();
  const isLikely = (sound: Range): boolean =>
    probabilities.subarray(sound.from, sound.to).some((value) => value > LIKELY) &&
    surroundingsOf(sound) < QUIET_ROOM;
  // What the first pass found probable is kept in any surroundings.
  const probable = voiceSoundsIn(envelope, activity.doubtful).filter(isChanging);
  await pace();
  return {
    sounds: united(whole, [...probable, ...candidates.filter((sound) => surroundingsOf(sound) < quiet)]),
    likely: vowelsIn(envelope, heard.filter(isLikely)),
  };
}

/** Brief, changing sounds that are as loud as the voices, such as laughs. The model does not count them. */
function outburstsIn(
  envelope: Envelope,
  treble: Float32Array,
  voiced: readonly Range[],
  unvoiced: readonly Range[],
): Range[] {
  const sustained = medians(treble, OUTBURST.shortest + 1);
  const loud = Math.max(medianIn(sustained, unvoiced) + OUTBURST_RISE, medianIn(sustained, voiced));
  const runs = unvoiced.flatMap((gap) => runsOf(gap, (tick) => (sustained[tick] ?? 0) > loud));
  return bridged(runs, 2 * SHORTEST_PAUSE).filter(
    (run) =>
      lengthOf(run) >= OUTBURST.shortest &&
      lengthOf(run) <= OUTBURST.longest &&
      timbreRange(envelope, run) > LEAST_OUTBURST_TIMBRE_RANGE,
  );
}

/** A median filter, which removes whatever lasts less than half of `width`, an odd number. */
function medians(levels: Float32Array, width: number): Float32Array {
  const reach = width >> 1;
  const levelAt = (tick: number): number => levels[clamp(tick, 0, levels.length - 1)] ?? 0;
  // The window is kept in order as it slides, since sorting it for each tick would take seconds an hour.
  const sorted = Float32Array.from({ length: width }, (_, at) => levelAt(at - reach - 1)).sort();
  return levels.map((_, tick) => {
    const entering = levelAt(tick + reach);
    let at = sorted.indexOf(levelAt(tick - reach - 1));
    for (; (sorted[at + 1] ?? Infinity) < entering; at++) sorted[at] = sorted[at + 1] ?? 0;
    for (; (sorted[at - 1] ?? -Infinity) > entering; at--) sorted[at] = sorted[at - 1] ?? 0;
    sorted[at] = entering;
    return sorted[reach] ?? 0;
  });
}

/** Minus infinity if the ranges are empty. */
function medianIn(levels: Float32Array, ranges: readonly Range[]): number {
  const values = new Float32Array(sum(ranges.map(lengthOf)));
  let filled = 0;
  for (const { from, to } of ranges) {
    values.set(levels.subarray(from, to), filled);
    filled += to - from;
  }
  return values.length > 0 ? quantile(values, 0.5) : -Infinity;
}
