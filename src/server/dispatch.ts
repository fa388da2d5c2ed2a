import { statSync } from "node:fs";
import { join } from "node:path";
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Session } from "../api/session.ts";
import { Findings } from "../core/findings.ts";
import { readInput } from "../core/input.ts";
import { roundTo } from "../core/numbers.ts";
import { type Problem, problem, problemOf } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { CallLog } from "../project/call-log.ts";
import { isUnfinished, type JobState } from "../project/job-store.ts";
import type { Tool } from "../tools/tool.ts";
import { failed, reply } from "./reply.ts";

/** Runs a call, turns any outcome into a reply, and logs it. */
export async function dispatch(
  session: Session,
  tool: Tool,
  sent: unknown,
  task: Task,
): Promise<CallToolResult> {
  const [time, began] = [new Date().toISOString(), performance.now()];
  const { content, errors } = await answer(session, tool, sent, task).catch((error: unknown) =>
    refusal([problemOf(error)]),
  );
  const code = errors[0]?.code;
  const outcome = code === undefined ? "ok" : code === "still_running" ? "running" : "error";
  new CallLog(session.project).record({
    time,
    tool: tool.name,
    arguments: sent,
    ...(task.signal.aborted ? { outcome: "cancelled" } : { outcome, code }),
    duration_ms: roundTo(performance.now() - began, 1),
  });
  return content;
}

interface Answer {
  content: CallToolResult;
  errors: readonly Pick<Problem, "code">[];
}

/** Checks a call's arguments and runs it, as a job if it may take long. */
async function answer(session: Session, tool: Tool, sent: unknown, task: Task): Promise<Answer> {
  const findings = new Findings();
  const input = readInput(tool.input, sent ?? {}, findings, {}, "invalid_arguments");
  if (!input) return refusal(findings.errors);
  const replyWith = (result: object): Answer => ({
    content: reply(result, join(session.project.ownFolder, "replies")),
    errors: "errors" in result && Array.isArray(result.errors) ? result.errors : [],
  });
  if (!tool.whileRunning) return replyWith(await tool.run(session, input, task));
  const { wait_seconds = session.runtime.settings.waitSeconds, ...args } = input;
  const call = [session.project.folder, args, await fileStates(session, args, task)];
  const job = await session.jobs.run(
    tool.name,
    call,
    (own) => tool.run(session, args, own),
    Number(wait_seconds),
    task,
  );
  if (isUnfinished(job)) return replyWith({ ...stillRunning(job), ...tool.whileRunning });
  return job.result ? replyWith(job.result) : refusal(job.errors);
}

function refusal(errors: readonly Problem[]): Answer {
  return { content: failed(errors), errors };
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
