import { firstIndex, sum } from "./numbers.ts";
import { UNSPACED, type Word } from "./speech.ts";
import type { Interval, Mutable } from "./time.ts";

// Turning written text into timed words.

/** Stars stand for a word that is bleeped. */
const SPOKEN = /[\p{L}\p{N}]|\*\*/u;
const OPENING = /^\s*[\p{Ps}\p{Pi}¿¡]/u;
const SEGMENTER = new Intl.Segmenter(undefined, { granularity: "word" });
/** No word is laid across a pause of this many seconds. */
const PAUSE_SECONDS = 0.3;

/** A text's words, each with its punctuation and its leading space. Scripts without spaces are split by dictionary. */
export function splitWords(text: string): string[] {
  const lead = UNSPACED.test(text.match(SPOKEN)?.[0] ?? "") ? "" : " ";
  const runs = (lead + text.trim().replace(/[ \t\r\n]+/g, " ")).match(/ ?[^ ]+/g) ?? [];
  const words: string[] = [];
  let opening = "";
  for (const piece of runs.flatMap(unspacedWords)) {
    if (SPOKEN.test(piece)) {
      words.push(opening + piece);
      opening = "";
    } else if (opening || words.length === 0 || OPENING.test(piece)) opening += piece;
    else words[words.length - 1] += piece;
  }
  if (opening && words.length > 0) words[words.length - 1] += opening;
  return words;
}

function unspacedWords(run: string): string[] {
  if (!UNSPACED.test(run)) return [run];
  const [first = "", ...rest] = Array.from(SEGMENTER.segment(run.trimStart()), ({ segment }) => segment);
  return [(run.startsWith(" ") ? " " : "") + first, ...rest];
}

/** Times words that are said during some intervals, which are in order, by their lengths. */
export function layOver(texts: readonly string[], intervals: readonly Interval[]): Word[] {
  const stretches: (Mutable<Interval> & { spokenUpTo: number; texts: string[] })[] = [];
  let spoken = 0;
  for (const { start, end } of intervals) {
    spoken += end - start;
    const last = stretches.at(-1);
    if (last && start - last.end < PAUSE_SECONDS) Object.assign(last, { end, spokenUpTo: spoken });
    else stretches.push({ start, end, spokenUpTo: spoken, texts: [] });
  }
  for (const { start, end, text } of evenly(texts, { start: 0, end: spoken }))
    stretches[firstIndex(stretches, ({ spokenUpTo }) => 2 * spokenUpTo >= start + end)]?.texts.push(text);
  return stretches.flatMap((stretch) => evenly(stretch.texts, stretch));
}

function evenly(texts: readonly string[], { start, end }: Interval): Word[] {
  const total = sum(texts.map(({ length }) => length));
  const timeAt = (count: number): number => (count < total ? start + ((end - start) * count) / total : end);
  let passed = 0;
  return texts.map((text) => {
    passed += text.length;
    return { start: timeAt(passed - text.length), end: timeAt(passed), text };
  });
}
