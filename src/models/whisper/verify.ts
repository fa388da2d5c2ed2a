import { quantile, sum } from "../../core/numbers.ts";
import type { AlignedWord } from "./align.ts";
import { levelOf, type Span } from "./recording.ts";
import { bestPause } from "./windows.ts";

// Whisper writes fluent text over music and noise, and often with confidence. But its attention then has
// nothing to settle on, so a word's `support` tells what was said from what was made up.
const LEAST_SENTENCE_SUPPORT = 0.26;
const LEAST_RUN_SUPPORT = 0.2;
const RUN_REACH = 2;
/** What counts against a sentence's support: each nat of doubt per token, and the chance of no speech. */
const DOUBT_WEIGHT = 0.08;
const NO_SPEECH_WEIGHT = 0.2;
const SENTENCE_END = /[.?!。？！…]\p{P}*$/u;

/** The words that were really said. */
export function spokenWords(words: readonly AlignedWord[], noSpeechChance: number): AlignedWord[] {
  // A beep or a click draws attention as a word does, but Whisper itself then doubts that there is speech.
  if (noSpeechChance > 0.6 && doubtOf(words) > 1) return [];
  return sentencesOf(words).flatMap((sentence) => {
    const kept = sentence.filter((_, at) => {
      const run = sentence.slice(Math.max(at - RUN_REACH, 0), at + RUN_REACH + 1);
      return supportOf(run) >= LEAST_RUN_SUPPORT;
    });
    const against = DOUBT_WEIGHT * doubtOf(kept) + NO_SPEECH_WEIGHT * noSpeechChance;
    return supportOf(kept) - against >= LEAST_SENTENCE_SUPPORT ? kept : [];
  });
}

function sentencesOf(words: readonly AlignedWord[]): AlignedWord[][] {
  const sentences: AlignedWord[][] = [[]];
  for (const word of words) {
    sentences.at(-1)?.push(word);
    if (SENTENCE_END.test(word.text)) sentences.push([]);
  }
  return sentences;
}

function supportOf(words: readonly AlignedWord[]): number {
  return mean(words.map(({ support }) => support));
}

function doubtOf(words: readonly AlignedWord[]): number {
  return mean(words.flatMap(({ tokens }) => tokens.map(({ chance }) => -Math.log(chance))));
}

function mean(values: readonly number[]): number {
  return sum(values) / (values.length || 1);
}

const SURELY_SPEECH = 0.05;
const SHORTEST_SPLIT = 600;
const LEAST_LOUD_TICKS = 60;
const LEAST_SWING_DB = 10;

/**
 * The parts of a window that deserve a reading of their own, because Whisper may have passed over speech in
 * them. `words` are on the recording's clock. Each part is smaller than the window.
 */
export function unreadParts(
  power: Float32Array,
  window: Span,
  words: readonly Span[],
  noSpeechChance: number,
): Span[] {
  const { start, end } = window;
  if (words.length === 0) {
    if (noSpeechChance > SURELY_SPEECH || end - start < SHORTEST_SPLIT) return [];
    const third = Math.round((end - start) / 3);
    const cut = bestPause(power, { start: start + third, end: end - third });
    return [
      { start, end: cut },
      { start: cut, end },
    ];
  }
  const levelsIn = (span: Span): number[] =>
    Array.from({ length: span.end - span.start }, (_, at) =>
      levelOf(power, span.start + at, span.start + at + 5),
    );
  const voice = quantile(words.flatMap(levelsIn), 0.5);
  const gaps = [...words, { start: end }].map((word, at) => ({
    start: words[at - 1]?.end ?? start,
    end: word.start,
  }));
  return gaps.filter((gap) => {
    const levels = levelsIn(gap);
    const swing = quantile(levels, 0.9) - quantile(levels, 0.1);
    return levels.filter((level) => level > voice).length >= LEAST_LOUD_TICKS && swing >= LEAST_SWING_DB;
  });
}
