import { transcriptSoFar } from "../analysis/speech.ts";
import { countWithin } from "../core/budget.ts";
import { problem } from "../core/problem.ts";
import type { ProjectContext } from "../project/context.ts";
import { sourceNamed } from "./scenes.ts";
import { sentencesOf } from "./sentences.ts";
import {
  rounded,
  type ShownSentence,
  type TranscriptPage,
  type TranscriptRequest,
} from "./transcript-page.ts";

/** Sentences of a transcript that is still being made. They have no word indices yet. */
export interface DraftPage extends Omit<TranscriptPage, "sentences"> {
  sentences: (Partial<ShownSentence> & Pick<ShownSentence, "start" | "end" | "text">)[];
  transcribed_until: number;
}

/** What can be read at once of a source that is being transcribed. Undefined if the request must wait for all. */
export async function draftPage(
  context: ProjectContext,
  { source: name, start = 0, end = Infinity, words, language }: TranscriptRequest,
  tokens: number,
): Promise<DraftPage | undefined> {
  const { source, scene } = await sourceNamed(context, name);
  const draft = transcriptSoFar(context.runtime, source);
  if (!draft || scene || words || language || context.knownTranscript(source)) return undefined;
  const sentences = sentencesOf(draft.words)
    .filter((sentence) => sentence.end > start + 0.01)
    .map(rounded);
  // The last sentence may be unfinished.
  const wanted = sentences.slice(0, -1).filter((sentence) => sentence.start < end);
  if (wanted.length === 0) return undefined;
  const page = wanted.slice(0, countWithin(wanted, tokens));
  const next = sentences[page.length]?.start ?? end;
  const message =
    "The source is still being transcribed. For word indices and speakers, call again when that has ended.";
  return {
    language: draft.language,
    sentences: page,
    transcribed_until: draft.until,
    ...(next < end && { next_start: next }),
    warnings: [problem("still_analysing", message)],
  };
}
