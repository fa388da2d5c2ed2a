import { countWithin } from "../core/budget.ts";
import { roundTo } from "../core/numbers.ts";
import { Failure } from "../core/problem.ts";
import type { Word } from "../core/speech.ts";
import { toSeconds } from "../core/time.ts";
import type { ProjectContext } from "../project/context.ts";
import { sourceNamed } from "./scenes.ts";
import { sentencesOf, wordsBetween } from "./sentences.ts";

export interface TranscriptRequest {
  /** A path, a scene id, or the part of an id before the `#`. */
  source: string;
  start?: number | undefined;
  end?: number | undefined;
  words?: boolean | undefined;
}

export interface IndexedWord extends Word {
  index: number;
}

export interface TranscriptPage {
  language: string | null;
  sentences: { start: number; end: number; text: string; first_word: number; last_word: number }[];
  words?: IndexedWord[];
  /** If there is more: the `start` of the next page. */
  next_start?: number;
}

/** The sentences between two times, as many as fit in `tokens`. A source without a transcript gets one now. */
export async function transcriptPage(
  context: ProjectContext,
  request: TranscriptRequest,
  tokens: number,
): Promise<TranscriptPage> {
  const { source, scene } = await sourceNamed(context, request.source);
  const {
    start = scene ? toSeconds(scene.from, source.rate) : 0,
    end = scene ? toSeconds(scene.to, source.rate) : Infinity,
  } = request;
  if (end < start)
    throw new Failure("segment_range", `end (${end}) is before start (${start}). Swap them.`, {
      field: "end",
      value: end,
      limit: start,
    });
  const { language, words, firstWord } = await context.transcriptOf(source);
  const { from, to } = wordsBetween(words, start, end);
  const rows = sentencesOf(words)
    .filter(({ first, last }) => last >= from && first < to)
    .map(({ first, last, ...sentence }) => ({
      sentence: { ...rounded(sentence), first_word: firstWord + first, last_word: firstWord + last },
      words: request.words
        ? words
            .slice(first, last + 1)
            .map((word, at) => ({ index: firstWord + first + at, ...rounded(word) }))
        : [],
    }));
  const page = rows.slice(
    0,
    countWithin(
      rows.map((row) => [row.sentence, ...row.words]),
      tokens,
    ),
  );
  const next = rows[page.length]?.sentence.start;
  return {
    language,
    sentences: page.map((row) => row.sentence),
    ...(request.words && { words: page.flatMap((row) => row.words) }),
    ...(next !== undefined && { next_start: next }),
  };
}

function rounded({ start, end, text }: Word): Word {
  return { start: roundTo(start, 2), end: roundTo(end, 2), text: text.trim() };
}
