import type { Problem } from "../../core/problem.ts";
import type { JobState, JobStatus } from "../../project/job-store.ts";

export interface JobReport {
  job_id: string;
  status: JobStatus;
  /** From 0 to 1. */
  progress: number;
  eta_seconds: number | null;
  activity: string | null;
  result: object | null;
  errors: readonly Problem[];
}

export function jobReport({
  id,
  status,
  progress,
  etaSeconds,
  activity,
  result,
  errors,
}: JobState): JobReport {
  return { job_id: id, status, progress, eta_seconds: etaSeconds, activity, result, errors };
}
