import { Findings } from "../../core/findings.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import { type Task, unwatched } from "../../core/task.ts";
import type { JobStatus } from "../../project/job-store.ts";
import type { CodecName } from "../../render/codecs/index.ts";
import { checkPlan } from "../edit.ts";
import { OutputFile } from "../output-file.ts";
import type { Session } from "../session.ts";
import { textExport, type VideoOptions, videoExport } from "./export-files.ts";
import { chooseFormat, type Format } from "./formats.ts";
import { MediaPool, type Programme } from "./media-pool.ts";

export interface ExportRequest extends VideoOptions {
  output_path: string;
  format?: Format | undefined;
  codec?: CodecName | undefined;
  /** An `EditPlan` to export in place of the timeline. */
  plan?: unknown;
  overwrite?: boolean | undefined;
}

export interface Queued {
  /** Null if there are errors. */
  job_id: string | null;
  errors: Problem[];
  warnings: Problem[];
}

export interface ExportProgress {
  status: JobStatus;
  frames_done: number;
  frames_total: number;
  eta_seconds: number | null;
  /** Null until the file is whole. */
  output_path: string | null;
  errors: Problem[];
}

/** Checks an export of the timeline as it stands, or of a plan, and queues it. */
export async function prepareExport(
  session: Session,
  request: ExportRequest,
  task: Task = unwatched(),
): Promise<Queued> {
  // What is opened here outlives the call: the caller may stop it until it is queued, and then only the job.
  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  const library = session.library({ signal: stopper.signal, report: task.report });
  const pool = new MediaPool(library);
  task.signal.addEventListener("abort", stop);
  const { lowered, findings } = await programmeOf(pool, request.plan);
  const checked = await findings.attempt({}, async () => {
    const { format, codec } = chooseFormat(request);
    const file = await OutputFile.at(session, library, request.output_path, `.${format}`, request.overwrite);
    if (!lowered) return undefined;
    return codec
      ? { file, isVideo: true, ...videoExport(lowered, { format, codec }, request, findings) }
      : { file, isVideo: false, ...textExport(lowered, { format, finalPath: file.path }, request, findings) };
  });
  task.signal.removeEventListener("abort", stop);
  task.signal.throwIfAborted();
  const { errors, warnings } = findings;
  if (!checked) return { job_id: null, errors, warnings };
  const { file, isVideo, frames, write } = checked;
  const work = async (own: Task): Promise<object> => {
    const output = await file.write(async (path) => {
      const made = await write(path, own);
      await pool.confirmUnchanged();
      return made;
    });
    return { output_path: file.path, warnings, output };
  };
  const { id } = session.jobs.start("export", (own) => {
    own.signal.addEventListener("abort", stop);
    // One video already keeps every core busy, so a second would only hold up the first.
    return isVideo ? session.runtime.queue("exports", 1)(own.signal, () => work(own)) : work(own);
  });
  session.project.exports.record(id, frames);
  return { job_id: id, errors, warnings: [...warnings] };
}

/** How far an export is. Once it is done, the reply also holds what it came to. */
export async function inspectExportProgress(
  session: Session,
  { job_id, wait_seconds = 0 }: { job_id: string; wait_seconds?: number | undefined },
  task: Task = unwatched(),
): Promise<ExportProgress> {
  const { kind, status, progress, etaSeconds, result, errors } = await session.jobs.wait(
    job_id,
    wait_seconds,
    task,
  );
  // A prepare_export that had to wait for analysis was itself a job, whose result names the export.
  if (result && "job_id" in result && typeof result.job_id === "string")
    return inspectExportProgress(session, { job_id: result.job_id, wait_seconds }, task);
  if (kind !== "export" && kind !== "prepare_export") {
    const message = `${job_id} is not an export. Follow it with inspect_job_status.`;
    throw new Failure("unknown_job", message, { field: "job_id", value: job_id });
  }
  const frames = session.project.exports.frames(job_id) ?? 0;
  return {
    status: result && kind !== "export" ? "failed" : status,
    frames_done: Math.floor(progress * frames),
    frames_total: frames,
    eta_seconds: etaSeconds,
    output_path: null,
    errors,
    ...result,
  };
}

async function programmeOf(
  pool: MediaPool,
  plan: unknown,
): Promise<{ lowered: Programme | undefined; findings: Findings }> {
  if (plan !== undefined && plan !== null) return checkPlan(pool.library, plan);
  const findings = new Findings();
  const { timeline } = pool.library.shelves.project.history.current();
  return { lowered: await pool.programme(timeline, findings), findings };
}
