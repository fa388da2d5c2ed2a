import type { Problem } from "../core/problem.ts";
import { divide, type Task, unwatched } from "../core/task.ts";
import { cancelJob } from "./jobs.ts";
import { type ExportRequest, inspectExportProgress, prepareExport } from "./project/export.ts";
import type { Session } from "./session.ts";

/** What an export came to. */
export interface Exported {
  /** Null if there are errors. */
  output_path: string | null;
  errors: Problem[];
  /** These name whatever the format could not carry. */
  warnings: Problem[];
}

/** Exports and waits, for a caller that has no use for a job. Stopping the task cancels the export. */
export async function exportEdit(
  session: Session,
  request: ExportRequest,
  task: Task = unwatched(),
): Promise<Exported> {
  const part = divide(task, [1, 19]);
  const { job_id, errors, warnings } = await prepareExport(session, request, part(0));
  if (job_id === null) return { output_path: null, errors, warnings };
  const ended = await inspectExportProgress(session, { job_id, wait_seconds: Infinity }, part(1));
  if (task.signal.aborted) await cancelJob(session, { job_id });
  task.signal.throwIfAborted();
  return { warnings, ...ended };
}
