import { jobId } from "./shared/fields.ts";
import { jobReport } from "./shared/job-report.ts";
import { defineTool } from "./shared/tool.ts";

/** Stops a job, whichever process runs it. */
export const cancelJob = defineTool({
  name: "cancel_job",
  title: "Cancel a job",
  description: "Stops a job. What it had finished stays cached.",
  group: "jobs",
  effect: "adds",
  input: { job_id: jobId },
  run: async ({ job_id }, { session, task }) => jobReport(await session.jobs.cancel(job_id, task)),
});
