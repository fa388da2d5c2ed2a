import { z } from "zod";
import { cancelJob, inspectJobStatus } from "../api/jobs.ts";
import { defineTool, type Tool, waitSeconds } from "./tool.ts";

export const jobId = z.string().describe("From an earlier reply.");

export const JOB_TOOLS: readonly Tool[] = [
  defineTool({
    name: "inspect_job_status",
    title: "Wait for a job",
    description:
      "Waits for a job, and gives its status, progress (0 to 1) and estimate. When it is done, result is what the first call would have returned.",
    effect: "reads",
    input: { job_id: jobId, wait_seconds: waitSeconds },
    run: inspectJobStatus,
  }),
  defineTool({
    name: "cancel_job",
    title: "Cancel a job",
    description: "Stops a job. What it had finished stays cached.",
    effect: "adds",
    input: { job_id: jobId },
    run: cancelJob,
  }),
];
