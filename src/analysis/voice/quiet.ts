import type { Word } from "../../core/speech.ts";
import type { Task } from "../../core/task.ts";
import {
  type Interval,
  lengthOf,
  overlap,
  overlapping,
  type Range,
  runsOf,
  without,
} from "../../core/time.ts";
import type { Source } from "../../media/source.ts";
import { TICKS_PER_SECOND, toTicks } from "../../models/speech/ticks.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { findVoiceActivity } from "./activity.ts";
import { type Envelope, envelopeOf } from "./envelope.ts";

/** A source's sound, and the ticks in which the detector hears a voice. */
export interface VoicedSound {
  envelope: Envelope;
  voiced: readonly Range[];
}

/** Where a cut may land, in seconds. It has no length where one word runs into the next. */
export interface Quiet {
  early: number;
  late: number;
}

// In ticks.
/** How far a word's true edge may lie from the transcript's: into the word, and away from it. */
const INWARD = 6;
const OUTWARD = 25;
/** Quiet is followed this far at most. */
const FOLLOWED = 120;
/** The detector hears a voice right through a pause as short as this. */
const LONGEST_BRIDGED = 60;
/** A dip in the sound must be this many dB deeper for each tick that it lies from the transcript's edge. */
const DB_PER_TICK = 0.7;

export async function voicedSoundOf(runtime: Runtime, source: Source, task: Task): Promise<VoicedSound> {
  const envelope = await envelopeOf(runtime, source, task);
  return { envelope, voiced: (await findVoiceActivity(runtime, source, task)).voiced };
}

/** The seconds of `words[first]` to `words[last]`, from quiet to quiet even where the transcript has them shorter. */
export function wholeSound(
  sound: VoicedSound,
  words: readonly Word[],
  first: number,
  last: number,
): Interval {
  return {
    start: Math.min(words[first]?.start ?? Infinity, quietBefore(sound, words, first).late),
    end: Math.max(words[last]?.end ?? 0, quietAfter(sound, words, last).early),
  };
}

/** The quiet between a word and whatever sound comes before it. */
export function quietBefore(sound: VoicedSound, words: readonly Word[], index: number): Quiet {
  const { gap, limits } = gapAt(sound.envelope, words, index);
  return quietNear(sound, gap, limits, { from: gap.to - OUTWARD, to: gap.to + INWARD });
}

/** The quiet between a word and whatever sound follows it. */
export function quietAfter(sound: VoicedSound, words: readonly Word[], index: number): Quiet {
  const { gap, limits } = gapAt(sound.envelope, words, index + 1);
  return quietNear(sound, gap, limits, { from: gap.from - INWARD, to: gap.from + OUTWARD });
}

/** The stretches inside `range` whose ticks are all audible, or all not. */
export function runsIn({ audible }: Envelope, range: Range, wanted: "audible" | "quiet"): Range[] {
  return runsOf(range, (tick) => (audible[tick] === 1) === (wanted === "audible"));
}

export function levelAt({ power }: Envelope, tick: number): number {
  return 10 * Math.log10((power[tick] ?? 0) + 1e-10);
}

/** The ticks between a word and the one before, as the transcript has them and as they may truly be. */
function gapAt({ audible }: Envelope, words: readonly Word[], index: number): { gap: Range; limits: Range } {
  const [before, after] = [words[index - 1], words[index]];
  const doubt = (word?: Word): number => (word ? Math.min(INWARD, toTicks((word.end - word.start) / 3)) : 0);
  const from = toTicks(before?.end ?? 0);
  const to = Math.max(from, after ? toTicks(after.start) : audible.length);
  return { gap: { from, to }, limits: { from: from - doubt(before), to: to + doubt(after) } };
}

function quietNear({ envelope, voiced }: VoicedSound, gap: Range, limits: Range, near: Range): Quiet {
  const bounded = ({ from, to }: Range, bounds: Range, reach: number): Range => ({
    from: Math.max(bounds.from, from - reach),
    to: Math.min(bounds.to, to + reach),
  });
  const runs = runsIn(envelope, bounded(near, limits, FOLLOWED), "quiet");
  // Of several, the shorter ones are the closures inside a "t" or a "k".
  const [longest] = runs
    .filter(({ from, to }) => from < near.to && to > near.from && from <= gap.to && to >= gap.from)
    .sort((a, b) => lengthOf(b) - lengthOf(a));
  // Under music nothing is quiet. The gap between the words then serves, less any voice that is heard in it.
  const inner = bounded(near, { from: gap.from + INWARD, to: gap.to - INWARD }, FOLLOWED);
  const voices = lengthOf(gap) > LONGEST_BRIDGED ? overlapping(voiced, inner) : [];
  const free = without(inner, voices).find((part) => overlap(part, near));
  const { from, to } =
    longest ?? free ?? dipIn(envelope, bounded(near, gap, 0), bounded(near, limits, INWARD));
  return { early: from / TICKS_PER_SECOND, late: to / TICKS_PER_SECOND };
}

function dipIn(envelope: Envelope, gap: Range, limits: Range): Range {
  let deepest = { level: Infinity, at: gap.from };
  for (let tick = limits.from; tick < limits.to; tick++) {
    const at = tick + 0.5;
    const level = levelAt(envelope, tick) + DB_PER_TICK * Math.max(gap.from - at, at - gap.to, 0);
    if (level < deepest.level) deepest = { level, at };
  }
  return { from: deepest.at, to: deepest.at };
}
