import type { Library } from "../catalog/library.ts";
import { findScene, type Scene } from "../catalog/scenes.ts";
import { sentencesOf, wordsBetween } from "../catalog/sentences.ts";
import { BUDGET, countWithin } from "../core/budget.ts";
import { roundTo } from "../core/numbers.ts";
import { Failure } from "../core/problem.ts";
import { textOf, type Word } from "../core/speech.ts";
import { type Task, unwatched } from "../core/task.ts";
import { toSeconds } from "../core/time.ts";
import type { Source } from "../media/source.ts";
import type { Session } from "./session.ts";

export interface TranscriptRequest {
  /** A path, a scene id, or the part of an id before the `#`. */
  source: string;
  start?: number | undefined;
  end?: number | undefined;
  words?: boolean;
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
export async function getTranscript(
  session: Session,
  request: TranscriptRequest,
  task: Task = unwatched(),
  tokens = BUDGET.tokens - 500,
): Promise<TranscriptPage> {
  const library = session.library(task);
  const { source, scene } = await sourceNamed(library, request.source);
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
  const { language, words, firstWord } = await library.transcriptOf(source);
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

export interface Correction {
  /** The first word's index, and the last's if there are several. */
  from: number;
  to?: number | undefined;
  text: string;
}

/** Changes the spelling of misheard words. Their indices and times stay as they are. */
export async function correctTranscript(
  session: Session,
  request: { source: string; corrections: readonly Correction[] },
  task: Task = unwatched(),
): Promise<{ corrected: { from: number; to: number; old: string; new: string }[] }> {
  const library = session.library(task);
  const { source } = await sourceNamed(library, request.source);
  const { id, firstWord, words: known } = await library.transcriptOf(source);
  const limit = firstWord + known.length - 1;
  const corrected = request.corrections.map(({ from, to = from, text }) => {
    if (from < firstWord || to < from || to > limit) {
      const message = `Words ${from} to ${to} are not in the transcript, which has ${firstWord} to ${limit}. Nothing was changed.`;
      throw new Failure("word_out_of_range", message, { field: "corrections", value: to, limit });
    }
    return { from, to, old: textOf(known.slice(from - firstWord, to - firstWord + 1)), new: text.trim() };
  });
  library.shelves.project.transcripts.correct(id, (words) => {
    for (const change of corrected)
      respell(words.slice(change.from - firstWord, change.to - firstWord + 1), change.new);
    return words;
  });
  return { corrected };
}

/** Deals the new words out over the old ones' times. A word that is left with none becomes empty. */
function respell(words: readonly Word[], text: string): void {
  const lead = words[0]?.text.match(/^\s|^$/) ? " " : "";
  const parts = (lead + text).match(/\s*\S+/g) ?? [];
  const share = (index: number): number => Math.ceil((parts.length * index) / words.length);
  words.forEach((word, index) => {
    word.text = parts.slice(share(index), share(index + 1)).join("");
  });
}

function rounded({ start, end, text }: Word): Word {
  return { start: roundTo(start, 2), end: roundTo(end, 2), text: text.trim() };
}

async function sourceNamed(library: Library, name: string): Promise<{ source: Source; scene?: Scene }> {
  const scene = await findScene(library, name);
  if (scene) return { source: scene.source, scene };
  const footage = library.working().find(({ label }) => label === name);
  return { source: await (footage ? library.sourceOf(footage) : library.open(name)) };
}
