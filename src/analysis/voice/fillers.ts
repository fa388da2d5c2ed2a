import { quantile } from "../../core/numbers.ts";
import type { Transcript, Word } from "../../core/speech.ts";
import { eachFrame, lengthOf, overlap, type Range } from "../../core/time.ts";
import { TICKS_PER_SECOND } from "../../models/whisper/config.ts";
import { toTicks } from "../../models/whisper/ticks.ts";
import type { Envelope } from "./envelope.ts";
import { levelAt, runsIn } from "./quiet.ts";

export interface MarkedWord extends Word {
  isFiller: boolean;
}

const WRITTEN = /^(?:u+h+m*|u+m+|erm+|eh+m+|ä+h+m*|euh+|h?m{2,}|hm|э+м*|呃|えー+と?)$/u;
/** Spellings of a filler that are words in some language. */
const TRUE_WORDS: Readonly<Record<string, readonly string[]>> = {
  um: ["de", "pt", "is", "fo", "lb", "sl", "hr"],
};
/** These are fillers only if they also sound like one. */
const DOUBTFUL = /^(?:ah+|eh+|err?)$/;

// In ticks.
const SHORTEST = 12;
const LONGEST = 130;
/** Quieter stretches shorter than this do not end a sound. A filler has at least this much on both sides. */
const LEAST_PAUSE = 5;
/** A sound farther than this from any word is not part of the talk. */
const FARTHEST = 300;

// In dB.
/** The body of a sound is what lies this near to its peak. */
const BODY_DEPTH = 15;
/** A filler's peak lies this near to the speaker's usual one, and this far above the pauses beside it. */
const LEVEL_LEEWAY = 12;
const LEAST_CONTRAST = 20;
/** A dip this deep parts two syllables. */
const SYLLABLE_DIP = 8;

/** Fillers are often creaky, so much of one may have no pitch. */
const LEAST_VOICED_SHARE = 0.25;
/** As multiples of the speaker's usual pitch. Laughs and calls lie higher. */
const PITCH_RANGE = { low: 0.45, high: 1.25 };
/** No vowel or hum is as bright as this many hertz. */
const HISS = 1600;
/** A filler starts on its vowel. "One", "no" and "we" start duller than this share of theirs. */
const DULLEST_START = 0.65;
/** The speaker's voice is judged by this many words on each side. */
const NEIGHBOURS = 4;

/** A transcript's words with the fillers marked, and those that only the sound shows put in, without text. */
export function withFillers(envelope: Envelope, { language, words }: Transcript): MarkedWord[] {
  const unwrittenBefore = (index: number): MarkedWord[] =>
    heardBetween(envelope, words, index - 1, index).map(({ from, to }) => ({
      text: "",
      start: from / TICKS_PER_SECOND,
      end: to / TICKS_PER_SECOND,
      isFiller: true,
    }));
  const isFiller = ({ text, start, end }: Word, index: number): boolean => {
    const spelling = text.toLowerCase().replace(/^[\s\p{P}]+|\p{P}+$/gu, "");
    if (WRITTEN.test(spelling)) return !TRUE_WORDS[spelling]?.includes(language ?? "");
    if (language !== "en" || !DOUBTFUL.test(spelling)) return false;
    const own = { from: toTicks(start), to: toTicks(end) };
    return heardBetween(envelope, words, index - 1, index + 1).some((sound) => overlap(sound, own));
  };
  return [
    ...words.flatMap((word, index) => [
      ...unwrittenBefore(index),
      { ...word, isFiller: isFiller(word, index) },
    ]),
    ...unwrittenBefore(words.length),
  ];
}

/** The ticks that sound like fillers between two words, either of which may lie beyond the transcript's ends. */
function heardBetween(envelope: Envelope, words: readonly Word[], earlier: number, later: number): Range[] {
  const [before, after] = [words[earlier], words[later]];
  const gap = { from: toTicks(before?.end ?? 0), to: after ? toTicks(after.start) : envelope.audible.length };
  return loneSoundsIn(envelope, gap).filter((sound) => {
    const isNear = (before && sound.from - gap.from < FARTHEST) || (after && gap.to - sound.to < FARTHEST);
    const neighbours = words.slice(Math.max(later - NEIGHBOURS, 0), later + NEIGHBOURS);
    return isNear && soundsLikeFiller(envelope, sound, neighbours.flatMap(ticksOf));
  });
}

function ticksOf({ start, end }: Word): number[] {
  return eachFrame({ from: toTicks(start), to: toTicks(end) }, (tick) => tick);
}

/** Sounds of a filler's length that have a pause on both sides. */
function loneSoundsIn(envelope: Envelope, gap: Range): Range[] {
  const pauses = runsIn(envelope, gap, "quiet").filter((pause) => lengthOf(pause) >= LEAST_PAUSE);
  return pauses
    .map((pause, index) => ({ from: pause.to, to: pauses[index + 1]?.from ?? pause.to }))
    .filter((sound) => lengthOf(sound) >= SHORTEST && lengthOf(sound) <= LONGEST);
}

/** One syllable without consonants, in the voice that is heard in the ticks `speech`. */
function soundsLikeFiller(envelope: Envelope, sound: Range, speech: readonly number[]): boolean {
  const level = (tick: number): number => levelAt(envelope, tick);
  const pitchesIn = (ticks: readonly number[]): number[] =>
    ticks.flatMap((tick) => envelope.pitch[tick] || []);
  const ticks = eachFrame(sound, (tick) => tick);
  const peak = Math.max(...ticks.map(level));
  const body = ticks.filter((tick) => level(tick) > peak - BODY_DEPTH);
  const pitch = quantile(pitchesIn(body), 0.5) / quantile(pitchesIn(speech), 0.5);
  const floor = Math.max(level(sound.from - LEAST_PAUSE + 1), level(sound.to + LEAST_PAUSE - 2));
  return (
    body.length >= SHORTEST &&
    Math.abs(peak - quantile(speech.map(level), 0.9)) <= LEVEL_LEEWAY &&
    peak - floor >= LEAST_CONTRAST &&
    pitchesIn(body).length >= LEAST_VOICED_SHARE * body.length &&
    pitch >= PITCH_RANGE.low &&
    pitch <= PITCH_RANGE.high &&
    isPlainVowel(body.map((tick) => envelope.brightness[tick] ?? 0)) &&
    isOneSyllable(
      ticks.map((tick) => Math.max(level(tick - 1), level(tick), level(tick + 1), peak - BODY_DEPTH)),
    )
  );
}

function isPlainVowel(brightness: readonly number[]): boolean {
  const third = Math.ceil(brightness.length / 3);
  const [start, middle] = [brightness.slice(0, third), brightness.slice(third, 2 * third)];
  return Math.max(...brightness) < HISS && quantile(start, 0.5) >= DULLEST_START * quantile(middle, 0.5);
}

function isOneSyllable(levels: readonly number[]): boolean {
  return levels.every(
    (level, at) =>
      Math.min(Math.max(...levels.slice(0, at)), Math.max(...levels.slice(at))) - level < SYLLABLE_DIP,
  );
}
