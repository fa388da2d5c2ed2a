import { quantile, sum } from "../../core/numbers.ts";
import { eachFrame, lengthOf, overlap, overlapping, type Range, without } from "../../core/time.ts";
import { levelOf } from "./pauses.ts";
import { bestPause } from "./windows.ts";

/** What is known of a recording's sound before it is read. */
export interface Listening {
  /** Each tick's mean square. */
  power: Float32Array;
  /** The ticks in which the voice detector hears somebody, with their short pauses. */
  voiced: readonly Range[];
  /** Those in which it is not sure: whispers, but also some music and noise. */
  doubtful: readonly Range[];
  /** The voiced ticks that have a pitch and stand out from the background. */
  vowels: readonly Range[];
}

// In ticks.
const SHORTEST_SPLIT = 400;
/** Less than this is no syllable. */
const LEAST_VOWEL = 8;
const SEVERAL_VOWELS = 20;
/** A vowel this near to a word's edge is the word's. */
const EDGE_DOUBT = 5;
/** The consonants around a vowel, and a little quiet, lie within this reach. */
const MARGIN = 50;

/** Song and whispers escape the detector. They may be this much quieter than the words that were read. */
const QUIETER_VOICE_DB = 18;
/** A gap sounds like them if this much of it is as loud as a voice, and its level swings. */
const LEAST_LOUD_TICKS = 60;
const LEAST_SWING_DB = 10;

/**
 * The parts of a window that deserve a reading of their own, because a model may have passed over speech in
 * them. `words` are on the recording's clock. Each part is smaller than the window.
 */
export function unreadParts(
  listening: Listening,
  window: Range,
  words: readonly Range[],
  isSurelySpeech: boolean,
): Range[] {
  const { power } = listening;
  if (words.length === 0) {
    const voice = voiceIn(listening, window);
    if (voice && lengthOf(voice) < 0.8 * lengthOf(window)) return [voice];
    return voice || isSurelySpeech ? halvesOf(power, window) : [];
  }
  const levelsIn = (range: Range): number[] => eachFrame(range, (tick) => levelOf(power, tick, tick + 5));
  const faintest = quantile(words.flatMap(levelsIn), 0.5) - QUIETER_VOICE_DB;
  const isLively = (levels: number[]): boolean =>
    levels.filter((level) => level > faintest).length >= LEAST_LOUD_TICKS &&
    quantile(levels, 0.9) - quantile(levels, 0.1) >= LEAST_SWING_DB;
  return without(window, words).flatMap(
    (gap) => voiceIn(listening, gap) ?? (isLively(levelsIn(gap)) ? gap : []),
  );
}

/** Whether a voice says more than one short syllable in a range. */
export function hasSyllables({ vowels }: Listening, range: Range): boolean {
  return sum(overlapping(vowels, range).map(lengthOf)) >= SEVERAL_VOWELS;
}

/** A window cut at a pause near its middle, or nothing if it is too short for that. */
function halvesOf(power: Float32Array, { from, to }: Range): Range[] {
  if (to - from < SHORTEST_SPLIT) return [];
  const quarter = Math.round((to - from) / 4);
  const cut = bestPause(power, { from: from + quarter, to: to - quarter });
  return [
    { from, to: cut },
    { from: cut, to },
  ];
}

/** The part of a gap that holds a voice, if any does. */
function voiceIn({ vowels }: Listening, gap: Range): Range | undefined {
  const inner = { from: gap.from + EDGE_DOUBT, to: gap.to - EDGE_DOUBT };
  const heard = overlapping(vowels, inner).flatMap((vowel) => overlap(vowel, inner) ?? []);
  const [first, last] = [heard[0], heard.at(-1)];
  if (!first || !last || sum(heard.map(lengthOf)) < LEAST_VOWEL) return undefined;
  return overlap(gap, { from: first.from - MARGIN, to: last.to + MARGIN });
}
