import { quantile } from "../../core/numbers.ts";
import { isFillerWord, spellingOf, type Transcript, type Word } from "../../core/speech.ts";
import { eachFrame, lengthOf, type Range } from "../../core/time.ts";
import { ticksIn, toTicks, toTimes, WINDOW_TICKS } from "../../models/speech/ticks.ts";
import type { Guess } from "../../models/whisper/listen.ts";
import type { Envelope } from "./envelope.ts";
import { levelAt, runsIn } from "./quiet.ts";
import { isWrittenFiller } from "./written-fillers.ts";

export interface MarkedWord extends Word {
  isFiller: boolean;
}

/** What Whisper writes for each of some ranges of ticks, when it hears nothing else. */
export type SoundReader = (sounds: readonly Range[]) => Promise<readonly Guess[]>;

/** A sound that may be a filler. */
interface Suspect {
  word: Word;
  sound: Range;
}

/** English spellings that Whisper uses for fillers, but also for words. */
const AMBIGUOUS = /^(?:ah+|eh+|err)$/;
/** What it guesses for an "um" that it cannot make out, such as "I'm" or "Pan", with less than this probability. */
const VOWEL_AND_HUM = /^[a-z]?[aeiou]+[w']?[mn]$/;
const LEGIBLE = 0.35;

// In ticks.
const SHORTEST = 12;
const LONGEST = 130;
/** Quieter stretches shorter than this do not end a sound. A filler has at least this much on both sides. */
const LEAST_PAUSE = 5;
/** A sound farther than this from any word is not part of the talk. */
const FARTHEST = 300;
/** A sound is read with this much of the quiet on each side, at most. */
const READING_MARGIN = 30;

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

/**
 * A transcript's words with the fillers marked, and the unwritten ones put in, without text. A sound that is
 * written as a real word is never one. An unwritten sound counts only if it has a filler's shape, and the model,
 * given that sound alone, writes a filler or makes an unsure guess that sounds like "um".
 */
export async function withFillers(
  envelope: Envelope,
  transcript: Transcript,
  read: SoundReader,
): Promise<MarkedWord[]> {
  const { language, words } = transcript;
  const isHesitation = (text: string): boolean =>
    isFillerWord(text, language) || (language === "en" && AMBIGUOUS.test(spellingOf(text)));
  const isConfirmed = ({ word }: Suspect, guess: Guess | undefined): boolean => {
    if (!guess) return false;
    const spellings = guess.text.match(/[\p{L}\p{N}'-]+/gu) ?? [];
    const isUnsure = word.text === "" && guess.probability < LEGIBLE;
    const fits = (text: string): boolean =>
      isHesitation(text) || (isUnsure && VOWEL_AND_HUM.test(spellingOf(text)));
    return spellings.length > 0 && spellings.every(fits);
  };

  const written = new Set(words.filter((_, index) => isWrittenFiller(transcript, index)));
  // If one is too long or has several syllables, words may hide in it.
  const doubtful = [...written]
    .map((word) => ({ word, sound: ticksIn(word) }))
    .filter(({ sound }) => lengthOf(sound) > LONGEST || !isOneSyllable(envelope, sound));
  const unwritten = eachFrame({ from: 0, to: words.length + 1 }, (index) =>
    heardBefore(envelope, words, index),
  )
    .flat()
    .map((sound) => ({ word: { text: "", ...toTimes(sound) }, sound }));

  const suspects = [...doubtful, ...unwritten].sort((a, b) => a.sound.from - b.sound.from);
  const guesses = await read(suspects.map(({ sound }) => withQuietAround(envelope, sound)));
  const verdicts = new Map(
    suspects.map((suspect, index) => [suspect.word, isConfirmed(suspect, guesses[index])]),
  );
  return [...words, ...unwritten.map(({ word }) => word).filter((word) => verdicts.get(word))]
    .map((word) => ({ ...word, isFiller: verdicts.get(word) ?? written.has(word) }))
    .sort((a, b) => a.start - b.start);
}

function withQuietAround({ audible }: Envelope, sound: Range): Range {
  let { from, to } = sound;
  while (from > sound.from - READING_MARGIN && audible[from - 1] === 0) from--;
  while (to < sound.to + READING_MARGIN && audible[to + 1] === 0) to++;
  return { from, to: Math.min(to, from + WINDOW_TICKS) };
}

/** The ticks that sound like fillers before a word, or after the last. */
function heardBefore(envelope: Envelope, words: readonly Word[], later: number): Range[] {
  const [before, after] = [words[later - 1], words[later]];
  // A word that is timed where nothing is heard was said somewhere near, perhaps in this gap.
  if ([before, after].some((word) => word && !ticksOf(word).some((tick) => envelope.audible[tick])))
    return [];
  const gap = { from: toTicks(before?.end ?? 0), to: after ? toTicks(after.start) : envelope.audible.length };
  return loneSoundsIn(envelope, gap).filter((sound) => {
    const isNear = (before && sound.from - gap.from < FARTHEST) || (after && gap.to - sound.to < FARTHEST);
    const neighbours = words.slice(Math.max(later - NEIGHBOURS, 0), later + NEIGHBOURS);
    return isNear && soundsLikeFiller(envelope, sound, neighbours.flatMap(ticksOf));
  });
}

function ticksOf(word: Word): number[] {
  return eachFrame(ticksIn(word), (tick) => tick);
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
    isOneSyllable(envelope, sound)
  );
}

function isPlainVowel(brightness: readonly number[]): boolean {
  const third = Math.ceil(brightness.length / 3);
  const [start, middle] = [brightness.slice(0, third), brightness.slice(third, 2 * third)];
  return Math.max(...brightness) < HISS && quantile(start, 0.5) >= DULLEST_START * quantile(middle, 0.5);
}

function isOneSyllable(envelope: Envelope, sound: Range): boolean {
  const smoothed = eachFrame(sound, (tick) =>
    Math.max(...[-1, 0, 1].map((step) => levelAt(envelope, tick + step))),
  );
  const faintest = Math.max(...smoothed) - BODY_DEPTH;
  const levels = smoothed.map((level) => Math.max(level, faintest));
  return levels.every(
    (level, at) =>
      Math.min(Math.max(...levels.slice(0, at)), Math.max(...levels.slice(at))) - level < SYLLABLE_DIP,
  );
}
