import { z } from "zod";
import { transcriptPage } from "../catalog/transcript-page.ts";
import { BUDGET } from "../core/budget.ts";
import { seconds } from "../operations/fields.ts";
import { spokenSource } from "./shared/fields.ts";
import { defineTool } from "./shared/tool.ts";

const TOKENS_FOR_WARNINGS = 500;

/** A page of a source's sentences, with times and word indices. */
export const getTranscript = defineTool({
  name: "get_transcript",
  title: "Read a transcript",
  description:
    "A source's sentences, with times and word indices for a segment's words and remove. If next_start is given, " +
    "call again with it as start.",
  group: "footage",
  effect: "reads",
  job: {},
  input: {
    source: spokenSource,
    start: seconds.optional().describe("Seconds on the source's clock."),
    end: seconds.optional(),
    words: z
      .boolean()
      .default(false)
      .describe("Also list each word. Ten times as long, so give a short range."),
  },
  run: (request, context) => transcriptPage(context, request, BUDGET.tokens - TOKENS_FOR_WARNINGS),
});
