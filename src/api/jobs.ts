import type { Problem } from "../core/problem.ts";
import { type Task, unwatched } from "../core/task.ts";
import type { JobState, JobStatus } from "../project/job-store.ts";
import type { Session } from "./session.ts";

export interface JobReport {
  job_id: string;
  status: JobStatus;
  /** From 0 to 1. */
  progress: number;
  eta_seconds: number | null;
  activity: string | null;
  result: object | null;
  errors: Problem[];
}

function reportOf({ id, status, progress, etaSeconds, activity, result, errors }: JobState): JobReport {
  return { job_id: id, status, progress, eta_seconds: etaSeconds, activity, result, errors };
}

/** A job's state once it has ended, or after `wait_seconds`. */
export async function inspectJobStatus(
  session: Session,
  {
    job_id,
    wait_seconds = session.runtime.settings.waitSeconds,
  }: { job_id: string; wait_seconds?: number | undefined },
  task: Task = unwatched(),
): Promise<JobReport> {
  return reportOf(await session.jobs.wait(job_id, wait_seconds, task));
}

/** Stops a job, whichever server runs it. One that has ended stays as it is. */
export async function cancelJob(
  session: Session,
  { job_id }: { job_id: string },
  task: Task = unwatched(),
): Promise<JobReport> {
  return reportOf(await session.jobs.cancel(job_id, task));
}
