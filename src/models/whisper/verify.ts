import { mean } from "../../core/numbers.ts";
import { endsSentence } from "../../core/speech.ts";
import { overlap, type Range } from "../../core/time.ts";
import type { AlignedWord } from "./align.ts";

// Whisper writes fluent text over music and noise, and often with confidence. But its attention then has
// nothing to settle on, so a word's `support` tells what was said from what was made up.
const LEAST_SENTENCE_SUPPORT = 0.26;
const LEAST_RUN_SUPPORT = 0.2;
const RUN_REACH = 2;
/** What counts against a sentence's support: each nat of doubt per token, and the probability of no speech. */
const DOUBT_WEIGHT = 0.08;
const NO_SPEECH_WEIGHT = 0.2;

const TRANSLATION_DOUBT = 0.45;
/** In ticks. Less sound than this does not show its language. */
const SHORTEST_SENTENCE = 150;
const SENTENCE_MARGIN = 100;

/** The words that were really said. */
export function supportedWords(words: readonly AlignedWord[], noSpeechProbability: number): AlignedWord[] {
  // A beep or a click draws attention as a word does, but Whisper itself then doubts that there is speech.
  if (noSpeechProbability > 0.6 && doubtOf(words) > 1) return [];
  return sentencesOf(words).flatMap((sentence) => {
    const kept = sentence.filter((_, at) => {
      const run = sentence.slice(Math.max(at - RUN_REACH, 0), at + RUN_REACH + 1);
      return supportOf(run) >= LEAST_RUN_SUPPORT;
    });
    const against = DOUBT_WEIGHT * doubtOf(kept) + NO_SPEECH_WEIGHT * noSpeechProbability;
    return supportOf(kept) - against >= LEAST_SENTENCE_SUPPORT ? kept : [];
  });
}

/**
 * Whisper reads a window in one language, and translates any sentence in another. It does so with more doubt
 * than it transcribes with. These are the places of such sentences, each with some of the room around it.
 */
export function doubtfulSentences(words: readonly AlignedWord[], length: number): Range[] {
  const sentences = sentencesOf(words).filter((sentence) => sentence.length > 0);
  if (sentences.length < 2) return [];
  return sentences.flatMap((sentence, index) => {
    const [from = 0, to = 0] = [sentence[0]?.from, sentence.at(-1)?.to];
    if (to - from < SHORTEST_SENTENCE || doubtOf(sentence) < TRANSLATION_DOUBT) return [];
    const room = {
      from: sentences[index - 1]?.at(-1)?.to ?? 0,
      to: sentences[index + 1]?.[0]?.from ?? length,
    };
    return overlap(room, { from: from - SENTENCE_MARGIN, to: to + SENTENCE_MARGIN }) ?? [];
  });
}

function sentencesOf(words: readonly AlignedWord[]): AlignedWord[][] {
  const sentences: AlignedWord[][] = [[]];
  for (const word of words) {
    sentences.at(-1)?.push(word);
    if (endsSentence(word)) sentences.push([]);
  }
  return sentences;
}

function supportOf(words: readonly AlignedWord[]): number {
  return mean(words.map(({ support }) => support));
}

/** The mean of the tokens' negative log probabilities. */
export function doubtOf(words: readonly Pick<AlignedWord, "tokens">[]): number {
  return mean(words.flatMap(({ tokens }) => tokens.map(({ probability }) => -Math.log(probability))));
}
