import { quantile } from "../../core/numbers.ts";
import { isFillerWord, spellingOf, type Transcript, type Word } from "../../core/speech.ts";
import { eachFrame, lengthOf, overlap, type Range } from "../../core/time.ts";
import { ticksIn, toTicks, toTimes } from "../../models/speech/ticks.ts";
import { WINDOW_TICKS } from "../../models/whisper/config.ts";
import type { Guess } from "../../models/whisper/listen.ts";
import type { Envelope } from "./envelope.ts";
import { levelAt, runsIn } from "./quiet.ts";

export interface MarkedWord extends Word {
  isFiller: boolean;
}

/** What Whisper writes for each of some ranges of ticks, when it hears nothing else. */
export type SoundReader = (sounds: readonly Range[]) => Promise<readonly Guess[]>;

/** A sound that may be a filler. */
interface Suspect {
  word: Word;
  sound: Range;
  /** Whether it has a filler's shape. */
  isShaped: boolean;
}

/** English spellings that Whisper uses for fillers, but also for words. */
const AMBIGUOUS = /^(?:ah+|eh+|err?)$/;
/** What it writes when it mistakes a filler for a word. */
const MISHEARD = /^(?:oh|[ao]m+|un|em|hum)$/;
/** Its spellings of "um" that no English speaker says as a word. */
const MISSPELT = /^a[hl]m+$/;
/** What it guesses for one that it cannot make out, such as "I'm" or "Pan", with less than this probability. */
const VOWEL_AND_HUM = /^(?:[aeiou]+h?|[a-z]?[aeiou]+[w']?[mn])$/;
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
 * not written as a filler counts as one only if it has a filler's shape, and Whisper, given that sound alone,
 * writes a filler or makes an unsure guess that sounds like one.
 */
export async function withFillers(
  envelope: Envelope,
  { language, words }: Transcript,
  read: SoundReader,
): Promise<MarkedWord[]> {
  const isWritten = (text: string): boolean =>
    isFillerWord(text, language) || (language === "en" && MISSPELT.test(spellingOf(text)));
  const isHesitation = (text: string): boolean =>
    isWritten(text) || (language === "en" && AMBIGUOUS.test(spellingOf(text)));
  const isConfirmed = ({ isShaped }: Suspect, guess: Guess | undefined): boolean => {
    if (!guess) return false;
    const spellings = guess.text.match(/[\p{L}\p{N}'-]+/gu) ?? [];
    const isUnsure = isShaped && guess.probability < LEGIBLE;
    const fits = (text: string): boolean =>
      isHesitation(text) || (isUnsure && VOWEL_AND_HUM.test(spellingOf(text)));
    return spellings.length > 0 && spellings.every(fits);
  };

  const unwrittenBefore = (index: number): Suspect[] =>
    heardBetween(envelope, words, index - 1, index).map((sound) => ({
      word: { text: "", ...toTimes(sound) },
      sound,
      isShaped: true,
    }));
  const written = (word: Word, index: number): Suspect[] => {
    const own = ticksIn(word);
    if (isWritten(word.text)) {
      // If it is too long or has several syllables, words may hide in it.
      const isPlain = lengthOf(own) <= LONGEST && isOneSyllable(envelope, own);
      return isPlain ? [] : [{ word, sound: own, isShaped: false }];
    }
    const mayBeMisheard =
      isHesitation(word.text) || (language === "en" && MISHEARD.test(spellingOf(word.text)));
    if (!mayBeMisheard) return [];
    const sound = heardBetween(envelope, words, index - 1, index + 1).find((lone) => overlap(lone, own));
    return sound ? [{ word, sound, isShaped: true }] : [];
  };

  const suspects = [
    ...words.flatMap((word, index) => [...unwrittenBefore(index), ...written(word, index)]),
    ...unwrittenBefore(words.length),
  ];
  const guesses = await read(suspects.map(({ sound }) => withQuietAround(envelope, sound)));
  const verdicts = new Map(
    suspects.map((suspect, index) => [suspect.word, isConfirmed(suspect, guesses[index])]),
  );
  const unwritten = suspects.map(({ word }) => word).filter((word) => word.text === "" && verdicts.get(word));
  return [...new Set([...words, ...unwritten])]
    .map((word) => ({ ...word, isFiller: verdicts.get(word) ?? isWritten(word.text) }))
    .sort((a, b) => a.start - b.start);
}

function withQuietAround({ audible }: Envelope, sound: Range): Range {
  let { from, to } = sound;
  while (from > sound.from - READING_MARGIN && audible[from - 1] === 0) from--;
  while (to < sound.to + READING_MARGIN && audible[to + 1] === 0) to++;
  return { from, to: Math.min(to, from + WINDOW_TICKS) };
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
