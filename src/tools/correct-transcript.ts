import { z } from "zod";
import { sourceNamed } from "../catalog/scenes.ts";
import { Failure } from "../core/problem.ts";
import { textOf } from "../core/speech.ts";
import { wordIndex } from "../edit/words.ts";
import { spokenSource } from "./shared/fields.ts";
import { defineTool, type RequestOf } from "./shared/tool.ts";

/** Respells misheard words. Their indices and times stay. */
export const correctTranscript = defineTool({
  name: "correct_transcript",
  title: "Correct words",
  description:
    "Respells misheard words, for subtitles and search. Indices and times stay. Include any punctuation.",
  group: "footage",
  effect: "replaces",
  job: {},
  input: {
    source: spokenSource,
    corrections: z
      .array(z.strictObject({ from: wordIndex, to: wordIndex.optional(), text: z.string().max(500) }))
      .min(1)
      .max(1000)
      .describe("The word at index from, or the words from..to, become text."),
  },
  async run(
    request,
    context,
  ): Promise<{ corrected: { from: number; to: number; old: string; new: string }[] }> {
    const { source } = await sourceNamed(context, request.source);
    const { id, firstWord, words } = await context.transcriptOf(source);
    const limit = firstWord + words.length - 1;
    const changes = request.corrections.map(({ from, to = from, text }) => {
      const old = words.slice(from - firstWord, to - firstWord + 1);
      const [first, last] = [old[0], old.at(-1)];
      if (from < firstWord || to > limit || !first || !last) {
        const message = `Words ${from} to ${to} are not in the transcript, which has ${firstWord} to ${limit}. Nothing was changed.`;
        throw new Failure("word_out_of_range", message, { field: "corrections", value: to, limit });
      }
      return {
        from,
        to,
        old: textOf(old),
        correction: { start: first.start, end: last.end, text: text.trim() },
      };
    });
    context.project.transcripts.correct(
      id,
      changes.map(({ correction }) => correction),
    );
    return { corrected: changes.map(({ correction, ...change }) => ({ ...change, new: correction.text })) };
  },
});

export type Correction = RequestOf<typeof correctTranscript>["corrections"][number];
