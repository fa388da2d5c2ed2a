import { lengthOf, overlapping, type Range, runsOf, shift } from "../../core/time.ts";
import { pausesIn } from "./pauses.ts";

/** A word, with its place in ticks. */
export interface PlacedWord extends Range {
  readonly text: string;
}

// In ticks.
/** Sound that runs on from an ordinary word for longer than this may be other words. */
const LONGEST_RUN_ON = 45;
/** A speaker may pause this long inside a number. */
const LONGEST_INNER_PAUSE = 60;
/** About what each digit other than 0, each "thousand" and each sign takes to say. */
const TICKS_PER_FIGURE = 30;
/** A slow speaker takes this many times as long. */
const SLOWEST = 2.5;

/**
 * Stretches words over the voice that runs on from them. A model gives each token a moment only, so
 * "$1,250,000", which takes three seconds to say, is placed on a third of that. Times count from the start of
 * `audible`, which lies at `origin` on the clock of `voiced`.
 */
export function coverSound(
  words: readonly PlacedWord[],
  audible: Uint8Array,
  voiced: readonly Range[],
  origin: number,
): PlacedWord[] {
  const voice = new Uint8Array(audible.length);
  for (const range of overlapping(voiced, { from: origin, to: origin + audible.length })) {
    const { from, to } = shift(range, -origin);
    voice.set(audible.subarray(Math.max(from, 0), to), Math.max(from, 0));
  }
  const sounding = new Uint8Array(voice.length).fill(1);
  for (const { from, to } of pausesIn(voice)) sounding.fill(0, from, to);

  const covered = words.map(({ text, from, to }) => ({ text, from, to }));
  for (let index = 0; index <= covered.length; index++) {
    const [before, after] = [covered[index - 1], covered[index]];
    const gap = { from: before?.to ?? 0, to: after?.from ?? voice.length };
    const sounds = runsOf(gap, (tick) => sounding[tick] === 1);
    const forwards = (): void => {
      while (before && sounds[0] && takesIn(before, sounds[0], sounds[0].from - before.to)) {
        before.to = sounds.shift()?.to ?? before.to;
      }
    };
    const backwards = (): void => {
      for (
        let last = sounds.at(-1);
        after && last && takesIn(after, last, after.from - last.to);
        last = sounds.at(-1)
      ) {
        after.from = sounds.pop()?.from ?? after.from;
      }
    };
    // Sound between two words is the earlier one's, unless the later one is a number that lacks more.
    const order = lackOf(after) > lackOf(before) ? [backwards, forwards] : [forwards, backwards];
    for (const extend of order) extend();
  }
  return covered;
}

/** Whether a sound that lies `pause` ticks from a word is part of it. */
function takesIn(word: PlacedWord, sound: Range, pause: number): boolean {
  const fits = lengthOf(word) + lengthOf(sound) <= SLOWEST * ticksToSay(word.text);
  if (pause === 0) return fits || lengthOf(sound) <= LONGEST_RUN_ON;
  return fits && pause <= LONGEST_INNER_PAUSE && lackOf(word) > lengthOf(sound) / 2;
}

/** How much shorter a number is than it takes to say. */
function lackOf(word: PlacedWord | undefined): number {
  return word ? Math.max(ticksToSay(word.text) - lengthOf(word), 0) : 0;
}

/** For what is written shorter than it is said: numbers, signs and initials. Otherwise 0. */
function ticksToSay(text: string): number {
  const figures = text.match(/(?!0)\p{N}|0+|[\p{Sc}\p{Sm}%°]/gu)?.length ?? 0;
  const separators = text.match(/\p{N}[.,:](?=\p{N})/gu)?.length ?? 0;
  const initials = text.match(/\p{Lu}{2,}/u)?.[0].length ?? 0;
  return TICKS_PER_FIGURE * (figures + separators + initials / 2);
}
