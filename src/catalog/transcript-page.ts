import { countWithin } from "../core/budget.ts";
import { roundTo } from "../core/numbers.ts";
import { Failure, type Problem } from "../core/problem.ts";
import { centredIn, textOf, type Word } from "../core/speech.ts";
import { toSeconds } from "../core/time.ts";
import type { PlayedWord } from "../operations/speech/spoken-words.ts";
import { translated } from "../operations/speech/translated-words.ts";
import type { ProjectContext } from "../project/context.ts";
import { sourceNamed } from "./scenes.ts";
import { type Sentence, sentencesOf, wordsBetween } from "./sentences.ts";
import { type SpeakerSummary, speakersAmong } from "./speakers.ts";

/** Which part of a transcript to show, and how. */
export interface PageRequest {
  start?: number | undefined;
  end?: number | undefined;
  words?: boolean | undefined;
  /** Of the translation to show beside each sentence. */
  language?: string | undefined;
}

export interface TranscriptRequest extends PageRequest {
  /** A path, a scene id, or the part of an id before the `#`. */
  source: string;
}

export interface IndexedWord extends Word {
  index: number;
  /** In an edit's transcript: the file that the index belongs to. */
  source?: string;
}

export interface ShownSentence extends Word {
  first_word: number;
  last_word: number;
  /** In an edit's transcript: the file that the indices belong to. */
  source?: string;
  translation?: string;
}

export interface TranscriptPage {
  language: string | null;
  /** The languages of the translations that are stored, if any. */
  translations?: string[];
  /** If they are known. In an edit's transcript, each has its source. */
  speakers?: (SpeakerSummary & { source?: string })[];
  sentences: ShownSentence[];
  words?: IndexedWord[];
  /** If there is more: the `start` of the next page. */
  next_start?: number;
  warnings?: Problem[];
}

/** The whole transcript of a source or of an edit. */
export interface Pageable {
  words: readonly PlayedWord[];
  sentences: readonly Sentence[];
  namesSources: boolean;
}

/** A page of a source's transcript. A source without one gets one now. */
export async function transcriptPage(
  context: ProjectContext,
  request: TranscriptRequest,
  tokens: number,
): Promise<TranscriptPage> {
  const { source, scene } = await sourceNamed(context, request.source);
  const {
    start = scene && toSeconds(scene.from, source.rate),
    end = scene && toSeconds(scene.to, source.rate),
  } = request;
  const transcript = await context.transcriptOf(source);
  const words = transcript.words.map((word, position) => ({
    word,
    original: word,
    source,
    transcript,
    position,
  }));
  const whole = { words, sentences: sentencesOf(transcript.words), namesSources: false };
  return { ...pageOf(whole, { ...request, start, end }, tokens), language: transcript.language };
}

/** The sentences between two times, as many as fit in `tokens`. */
export function pageOf(whole: Pageable, request: PageRequest, tokens: number): TranscriptPage {
  const { start = 0, end = Infinity, language } = request;
  if (end < start)
    throw new Failure("segment_range", `end (${end}) is before start (${start}). Swap them.`, {
      field: "end",
      value: end,
      limit: start,
    });
  const { from, to } = wordsBetween(
    whole.words.map(({ word }) => word),
    start,
    end,
  );
  const translation = language ? translated(whole.words, language) : undefined;
  const rows = whole.sentences
    .filter(({ first, last }) => last >= from && first < to)
    .map(({ first, last, start, end, text, speaker }) => {
      const words = whole.words.slice(first, last + 1).map((word) => indexed(word, whole));
      const sentence: ShownSentence = {
        ...rounded({ start, end, text, ...(speaker && { speaker }) }),
        ...(whole.namesSources && { source: words[0]?.source }),
        first_word: words[0]?.index ?? 0,
        last_word: words.at(-1)?.index ?? 0,
        ...(translation && { translation: textOf(centredIn(translation.words, start, end)) }),
      };
      return { sentence, words: request.words ? words : [] };
    });
  const page = rows.slice(
    0,
    countWithin(
      rows.map((row) => [row.sentence, ...row.words]),
      tokens,
    ),
  );
  const next = rows[page.length]?.sentence.start;
  const transcripts = [...new Set(whole.words.map(({ transcript }) => transcript))];
  const translations = [...new Set(transcripts.flatMap((it) => Object.keys(it.translations ?? {})))];
  const speakers = transcripts.flatMap((transcript) => {
    const own = whole.words.filter((word) => word.transcript === transcript);
    const source = whole.namesSources && { source: own[0]?.source.path };
    return speakersAmong(
      own.map(({ word }) => word),
      transcript,
    ).map((speaker) => ({ ...speaker, ...source }));
  });
  return {
    language: transcripts[0]?.language ?? null,
    ...(translations.length > 0 && { translations }),
    ...(speakers.length > 0 && { speakers }),
    sentences: page.map((row) => row.sentence),
    ...(request.words && { words: page.flatMap((row) => row.words) }),
    ...(next !== undefined && { next_start: next }),
    ...(translation?.warnings[0] && { warnings: translation.warnings }),
  };
}

function indexed(
  { word, source, transcript, position }: PlayedWord,
  { namesSources }: Pageable,
): IndexedWord {
  const index = (transcript.firstWord ?? 0) + position;
  return { index, ...rounded(word), ...(namesSources && { source: source.path }) };
}

export function rounded({ start, end, text, speaker }: Word): Word {
  return { start: roundTo(start, 2), end: roundTo(end, 2), text: text.trim(), ...(speaker && { speaker }) };
}
