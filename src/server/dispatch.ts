import { statSync } from "node:fs";
import { join } from "node:path";
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Session } from "../api/session.ts";
import { Findings } from "../core/findings.ts";
import { readInput } from "../core/input.ts";
import { problem, problemOf } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { isUnfinished, type JobState } from "../project/job-store.ts";
import type { Tool } from "../tools/tool.ts";
import { failed, reply } from "./reply.ts";

/** Checks a call's arguments, runs it, as a job if it may take long, and turns any outcome into a reply. */
export async function dispatch(
  session: Session,
  tool: Tool,
  sent: unknown,
  task: Task,
): Promise<CallToolResult> {
  const findings = new Findings();
  const input = readInput(tool.input, sent ?? {}, findings, {}, "invalid_arguments");
  if (!input) return failed(findings.errors);
  const answer = (result: object): CallToolResult =>
    reply(result, join(session.project.ownFolder, "replies"));
  try {
    if (!tool.whileRunning) return answer(await tool.run(session, input, task));
    const { wait_seconds = session.workshop.settings.waitSeconds, ...args } = input;
    const call = [session.project.folder, args, await fileStates(session, args, task)];
    const job = await session.jobs.run(
      tool.name,
      call,
      (own) => tool.run(session, args, own),
      Number(wait_seconds),
      task,
    );
    if (isUnfinished(job)) return answer({ ...stillRunning(job), ...tool.whileRunning });
    return job.result ? answer(job.result) : failed(job.errors);
  } catch (error) {
    return failed([problemOf(error)]);
  }
}

function stillRunning({ id, progress, etaSeconds, activity }: JobState): object {
  const message = `Not finished yet (${activity ?? "queued"}). Call inspect_job_status with job_id "${id}" to wait for the result.`;
  return {
    status: "running",
    job_id: id,
    progress,
    eta_seconds: etaSeconds,
    output_path: null,
    errors: [problem("still_running", message)],
  };
}

/** The same call on a file that has changed is another call, and must not join the first one's job. */
async function fileStates(
  session: Session,
  { path, source, plan }: Record<string, unknown>,
  task: Task,
): Promise<unknown[]> {
  const names = [path, source, plan].filter((value) => typeof value === "string");
  const states = names.map(async (name) => {
    const { size, mtimeMs, ino } = statSync(await session.library(task).locate(name));
    return [size, mtimeMs, ino];
  });
  return (await Promise.allSettled(states)).map((state) => state.status === "fulfilled" && state.value);
}
