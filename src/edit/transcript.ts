import type { Sentence } from "../catalog/sentences.ts";
import { sentencesOf } from "../catalog/sentences.ts";
import { endsSentence } from "../core/speech.ts";
import type { Source } from "../media/source.ts";
import { type PlayedWord, playedWords } from "../operations/speech/spoken-words.ts";
import type { Programme } from "./programme.ts";

/** A sentence on the programme's clock. `first` and `last` count the edit's words. */
export interface PlayedSentence extends Sentence {
  source: Source;
}

export interface EditTranscript {
  /** Every word that is heard, in order. */
  words: PlayedWord[];
  sentences: PlayedSentence[];
}

/** What is said in an edit. A sentence's words come from one sentence of one source, though some may be cut out. */
export async function transcriptOfEdit({ strip, composer }: Programme): Promise<EditTranscript> {
  const words = await playedWords(strip, composer.context);
  const jumpsAfter = (at: number): boolean => {
    const [word, next] = [words[at], words[at + 1]];
    if (!word || word.transcript !== next?.transcript || next.position <= word.position) return true;
    return word.transcript.words.slice(word.position, next.position).some(endsSentence);
  };
  const shown = words.map(({ word }) => word);
  const sentences = sentencesOf(shown, undefined, jumpsAfter).flatMap((sentence) => {
    const source = words[sentence.first]?.source;
    return source ? { ...sentence, source } : [];
  });
  return { words, sentences };
}
