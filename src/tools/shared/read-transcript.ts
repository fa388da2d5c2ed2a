import {
  type PageRequest,
  pageOf,
  type TranscriptPage,
  transcriptPage,
} from "../../catalog/transcript-page.ts";
import { Failure, Refusal } from "../../core/problem.ts";
import { transcriptOfEdit } from "../../edit/transcript.ts";
import { composeEdit } from "../../plan/check.ts";
import type { ProjectContext } from "../../project/context.ts";

/** A page of the transcript of a source, or of the edit that `plan` names. */
export async function readTranscript(
  context: ProjectContext,
  { source, plan, ...request }: PageRequest & { source?: string | undefined; plan?: unknown },
  tokens: number,
): Promise<TranscriptPage> {
  if ((source === undefined) === (plan === undefined))
    throw new Failure("invalid_arguments", 'Give either source, or plan (a plan or "timeline").', {
      field: "source",
    });
  if (source !== undefined) return transcriptPage(context, { ...request, source }, tokens);
  const { programme, findings } = await composeEdit(plan, context);
  if (!programme) throw new Refusal(findings.errors);
  return pageOf({ ...(await transcriptOfEdit(programme)), namesSources: true }, request, tokens);
}
