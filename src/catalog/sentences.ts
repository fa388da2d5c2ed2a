import { firstIndex } from "../core/numbers.ts";
import { endsClause, endsSentence, textOf, type Word } from "../core/speech.ts";

/** Words `first` to `last` of a list, both included. */
export interface Sentence {
  start: number;
  end: number;
  text: string;
  first: number;
  last: number;
  /** Of its first word. */
  speaker: string | undefined;
}

/** Speech without full stops is broken at a clause after this many words, and anywhere after twice as many. */
const LONG_SENTENCE_WORDS = 30;

/** `endsAt` names further words, by position, that end a sentence. */
export function sentencesOf(
  words: readonly Word[],
  pauseSeconds = 1,
  endsAt: (position: number) => boolean = () => false,
): Sentence[] {
  const sentences: Sentence[] = [];
  let first = 0;
  words.forEach((word, last) => {
    const count = last - first + 1;
    const pause = (words[last + 1]?.start ?? Infinity) - word.end;
    const isLong = count >= LONG_SENTENCE_WORDS * (endsClause(word) ? 1 : 2);
    const turnEnds = words[last + 1]?.speaker !== word.speaker;
    if (!endsSentence(word) && !isLong && pause < pauseSeconds && !turnEnds && !endsAt(last)) return;
    sentences.push(spanOf(words, first, last));
    first = last + 1;
  });
  return sentences;
}

export function spanOf(words: readonly Word[], first: number, last: number): Sentence {
  const text = textOf(words.slice(first, last + 1));
  return {
    start: words[first]?.start ?? 0,
    end: words[last]?.end ?? 0,
    text,
    first,
    last,
    speaker: words[first]?.speaker,
  };
}

/** The positions of the words whose middles lie from `start` up to `end`. */
export function wordsBetween(
  words: readonly Word[],
  start: number,
  end: number,
): { from: number; to: number } {
  const firstAt = (time: number): number => firstIndex(words, (word) => word.start + word.end >= 2 * time);
  return { from: firstAt(start), to: firstAt(end) };
}

/** Groups sentences into passages of about `seconds`, each ending at the longest pause near that length. */
export function passagesOf(words: readonly Word[], seconds: number): Sentence[] {
  const sentences = sentencesOf(words);
  const pauseAfter = (index: number): number =>
    (sentences[index + 1]?.start ?? Infinity) - (sentences[index]?.end ?? 0);
  const passages: Sentence[] = [];
  for (let first = 0, opening = sentences[0]; opening; opening = sentences[first]) {
    const { start } = opening;
    let last = Math.min(
      firstIndex(sentences, ({ end }) => end - start >= seconds * 0.7),
      sentences.length - 1,
    );
    for (let next = last + 1; (sentences[next]?.end ?? Infinity) - start <= seconds * 1.3; next++) {
      if (pauseAfter(next) > pauseAfter(last)) last = next;
    }
    passages.push(spanOf(words, opening.first, sentences[last]?.last ?? opening.last));
    first = last + 1;
  }
  return passages;
}

export interface PassageLimits {
  min_duration: number;
  max_duration: number;
  pause_duration: number;
}

/** Runs of whole sentences that last between the limits, with no long pause inside. */
export function passagesWithin(words: readonly Word[], limits: PassageLimits): Sentence[] {
  const passages: Sentence[] = [];
  let run: Sentence[] = [];
  for (const sentence of sentencesOf(words, limits.pause_duration)) {
    if (sentence.start - (run.at(-1)?.end ?? 0) >= limits.pause_duration) run = [];
    run = [...run, sentence].filter(({ start }) => sentence.end - start <= limits.max_duration);
    const [opening] = run;
    if (!opening || sentence.end - opening.start < limits.min_duration) continue;
    passages.push(spanOf(words, opening.first, sentence.last));
    run = [];
  }
  return passages;
}
