import { setImmediate } from "node:timers/promises";
import { clamp, decibels, sum } from "../../core/numbers.ts";
import { slidingFloor, slidingMax, slidingMean, slidingMin } from "../../core/sliding.ts";
import type { Range } from "../../core/time.ts";
import { findLevelRuns, type LevelRun } from "./turns.ts";

/** In ticks: where somebody may be speaking, where surely and with a pitch, and where one person without a break. */
export type Voices = Record<"voiced" | "vowels" | "phrases", readonly Range[]>;

/** Voices are brought to the level that this share of the speech lies below: the louder speaker's, but no shout's. */
const TARGET_SHARE = 0.75;

/** In ticks of vowels: less is not a word, and less in all is not a speaker. */
const LEAST_VOWELS = { word: 15, speaker: 50 };

// In dB.
const MOST_GAIN = 24;
/** One speaker's turns lie about this far from each other. */
const SPEAKER_SPREAD = 4;
/** Sound that rises this far above the noise floor starts to get its turn's gain, and then has all of it. */
const RISE = { least: 4, full: 9 };
/** No moment is raised to more than this above the target, such as a loud "yes" in a quiet speaker's turn. */
const HEADROOM = 9;

// In ticks, on each side.
const SMOOTHING_REACH = 2;
const FLOOR_REACH = 150;
/** The voice detector may miss this much of a word. */
const VOICE_REACH = 20;
/** The gain holds through a gap within this reach, and is whole for `MARGIN` ticks around a sound. */
const HOLD_REACH = 10;
const MARGIN = 2;
const RAMP_REACH = 4;

/**
 * For each tick, the multiplier that brings the voices to one level. It is steady through a turn's speech and 1 in
 * the pauses, so the noise there stays as it was.
 */
export async function levellingGains(
  power: Float32Array,
  { voiced, vowels, phrases }: Voices,
): Promise<Float32Array> {
  const levels = slidingMean(power, SMOOTHING_REACH).map(decibels);
  const presence = await voicePresence(levels, voiced);
  await setImmediate();
  const held = slidingMin(slidingMax(presence, HOLD_REACH + MARGIN + RAMP_REACH), HOLD_REACH);
  const inVowel = maskOf(vowels, power.length, 0);
  // Phrases on different tracks may overlap, and then the later one counts.
  const inPhrase = new Int32Array(power.length).fill(-1);
  for (const [index, { from, to }] of phrases.entries()) inPhrase.fill(index, from, to);
  await setImmediate();
  const turns = findLevelRuns(power, levels, {
    isSpoken: (tick) => (held[tick] ?? 0) > 0.5,
    isVowel: (tick) => inVowel[tick] === 1 && (presence[tick] ?? 0) > 0.5,
    phraseAt: (tick) => phrases[inPhrase[tick] ?? -1],
  });
  await setImmediate();
  const target = targetOf(turns);
  const wanted = turnGains(turns, target, power.length);
  const loudest = slidingMax(levels, RAMP_REACH);
  const gains = wanted.map((gain, tick) =>
    Math.min(gain * (held[tick] ?? 0), Math.max(0, target + HEADROOM - (loudest[tick] ?? 0))),
  );
  await setImmediate();
  return slidingMean(gains, RAMP_REACH).map((gain) => 10 ** (gain / 20));
}

/** For each tick, the dB that bring its turn to the target. */
function turnGains(turns: readonly LevelRun[], target: number, ticks: number): Float32Array {
  // A faint moment may be a mutter. It is raised no more than the quietest speaker.
  const most = clamp(target - (levelAbove(turns, "vowels", LEAST_VOWELS.speaker) ?? target), 0, MOST_GAIN);
  const gainOf = ({ level }: LevelRun): number => clamp(target - level, -MOST_GAIN, most);
  const isWord = ({ vowels }: LevelRun): boolean => vowels >= LEAST_VOWELS.word;
  const gains = new Float32Array(ticks);
  for (const [index, turn] of turns.entries()) {
    // What may be a creak is raised no more than the words beside it.
    const words = turns.slice(Math.max(0, index - 1), index + 2).filter(isWord);
    gains.fill(Math.min(gainOf(turn), Math.max(0, ...words.map(gainOf))), turn.from, turn.to);
  }
  return gains;
}

/** For each tick, from 0 for noise to 1 for a voice that stands clear of it. */
async function voicePresence(levels: Float32Array, voiced: readonly Range[]): Promise<Float32Array> {
  const near = maskOf(voiced, levels.length, VOICE_REACH);
  await setImmediate();
  const floor = slidingFloor(levels, FLOOR_REACH);
  return levels.map((level, tick) =>
    near[tick] ? clamp((level - (floor[tick] ?? 0) - RISE.least) / (RISE.full - RISE.least), 0, 1) : 0,
  );
}

function maskOf(ranges: readonly Range[], ticks: number, reach: number): Uint8Array {
  const mask = new Uint8Array(ticks);
  for (const { from, to } of ranges) mask.fill(1, Math.max(0, from - reach), to + reach);
  return mask;
}

function targetOf(turns: readonly LevelRun[]): number {
  const ticksIn = (some: readonly LevelRun[]): number => sum(some.map(({ spoken }) => spoken));
  const loud = levelAbove(turns, "spoken", TARGET_SHARE * ticksIn(turns)) ?? 0;
  // That is one of the louder speaker's louder turns, so those around it are taken too.
  const alike = turns.filter(({ level }) => Math.abs(level - loud) <= SPEAKER_SPREAD);
  return sum(alike.map(({ level, spoken }) => level * spoken)) / (ticksIn(alike) || 1);
}

/** The lowest level of a turn at which, with all that are quieter, it has so many ticks of a kind. */
function levelAbove(
  turns: readonly LevelRun[],
  kind: "spoken" | "vowels",
  ticks: number,
): number | undefined {
  let below = 0;
  for (const turn of turns.toSorted((a, b) => a.level - b.level)) {
    below += turn[kind];
    if (below >= ticks) return turn.level;
  }
  return undefined;
}
