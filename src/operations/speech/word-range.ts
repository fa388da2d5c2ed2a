import { z } from "zod";
import { Failure } from "../../core/problem.ts";
import type { Word } from "../../core/speech.ts";
import type { Source } from "../../media/source.ts";
import type { Resources } from "../context.ts";

export const wordIndex = z.int().min(0);

/** Indices from `get_transcript`, both included. */
export const wordRange = z.strictObject({ from: wordIndex, to: wordIndex });

export type WordRange = z.output<typeof wordRange>;

/** The transcript's words that a range of indices comes from, and where in them it lies. */
export async function locateWords(
  source: Source,
  { from, to }: WordRange,
  resources: Resources,
): Promise<{ words: readonly Word[]; first: number; last: number }> {
  if (to < from) {
    const message = `Word ${to} comes before word ${from}. Swap from and to.`;
    throw new Failure("segment_range", message, { value: to, limit: from });
  }
  const { words, firstWord } = await resources.transcriptHolding(source, from);
  const limit = firstWord + words.length - 1;
  if (to > limit)
    throw new Failure("word_out_of_range", `There is no word ${to}: the last is ${limit}.`, {
      value: to,
      limit,
    });
  return { words, first: from - firstWord, last: to - firstWord };
}
