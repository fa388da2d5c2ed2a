import { readFile, writeFile } from "node:fs/promises";
import { addAbortSignal } from "node:stream";
import { text } from "node:stream/consumers";
import { type Prediction, type RunResult, runEdit, validateEdit } from "../../api/edit.ts";
import { exportEdit } from "../../api/export-edit.ts";
import { OutputFile } from "../../api/output-file.ts";
import type { ExportRequest } from "../../api/project/export.ts";
import type { Session } from "../../api/session.ts";
import { counted } from "../../core/numbers.ts";
import { Failure, messageOf } from "../../core/problem.ts";
import type { Task } from "../../core/task.ts";
import { editFromBrief } from "../../planner/brief.ts";
import type { Answer } from "../answer.ts";
import { clock } from "../text.ts";

export interface OutputOptions {
  output: string;
  overwrite?: boolean;
}

export async function validate(session: Session, file: string, task: Task): Promise<Answer> {
  const data = await validateEdit(session, { plan: await planIn(session, file, task) }, task);
  const { valid, output, errors, warnings } = data;
  const verdict =
    valid && output
      ? `The plan is valid: ${shapeOf(output)}.`
      : `The plan has ${counted(errors.length, "error")}${output ? ", which a render would repair" : ""}.`;
  return { data, lines: [verdict], errors, warnings };
}

export async function render(
  session: Session,
  file: string,
  { output, overwrite }: OutputOptions,
  task: Task,
): Promise<Answer> {
  const plan = await planIn(session, file, task);
  return rendered(await runEdit(session, { plan, output_path: output, overwrite }, task));
}

export type ExportOptions = OutputOptions & Omit<ExportRequest, "output_path" | "plan">;

/** Exports the plan in `file` or, without one, the project's timeline. */
export async function exportTo(
  session: Session,
  file: string | undefined,
  { output, ...options }: ExportOptions,
  task: Task,
): Promise<Answer> {
  const plan = file === undefined ? undefined : await planIn(session, file, task);
  const data = await exportEdit(session, { ...options, plan, output_path: output }, task);
  const { output_path, errors, warnings } = data;
  return { data, lines: output_path ? [`Wrote ${output_path}.`] : [], errors, warnings };
}

export interface AutoOptions extends OutputOptions {
  brief: string;
  model?: string;
  contextTokens?: number;
  savePlan?: string;
}

export async function auto(
  session: Session,
  sources: string[],
  options: AutoOptions,
  task: Task,
): Promise<Answer> {
  const { brief, model, contextTokens, savePlan, output, overwrite } = options;
  const planFile =
    savePlan && (await OutputFile.at(session, session.library(task), savePlan, ".json", overwrite));
  const request = { sources, brief, model, context_tokens: contextTokens, output_path: output, overwrite };
  const data = await editFromBrief(session, request, task);
  const outcome = data.output ? "planned the edit" : "found no plan that renders";
  const lines = [`${data.model} ${outcome} in ${counted(data.rounds, "round")}.`];
  // A plan with errors is kept too, as a person may put it right.
  const plan = data.plan ?? data.draft;
  if (planFile && plan) {
    await planFile.write((path) => writeFile(path, `${JSON.stringify(plan, null, 2)}\n`));
    lines.push(`Wrote ${planFile.path}.`);
  }
  const answer = rendered(data);
  return { ...answer, lines: [...lines, ...answer.lines] };
}

function rendered(data: RunResult): Answer {
  const { output_path, output, repairs, errors, warnings } = data;
  const changes = repairs.map(
    ({ location, field, old, new: now }) =>
      `Changed ${field} of ${location} from ${JSON.stringify(old)} to ${JSON.stringify(now)}.`,
  );
  const loudness = output?.loudness ? `, ${output.loudness} LUFS` : "";
  const lines = output ? [...changes, `Wrote ${output_path}: ${shapeOf(output)}${loudness}.`] : [];
  return { data, lines, errors, warnings };
}

function shapeOf({ duration, width, height, fps }: Prediction): string {
  return `${clock(duration, 2)}, ${width}x${height}, ${fps} fps`;
}

/** A plan's text, from a file of any name or, for `-`, from stdin. */
async function planIn(session: Session, file: string, task: Task): Promise<string> {
  if (file === "-") return text(addAbortSignal(task.signal, process.stdin));
  const path = await session.library(task).locate(file);
  return readFile(path, "utf8").catch((error: unknown) => {
    throw new Failure("source_unreadable", `Cannot read the plan: ${messageOf(error)}.`, { value: path });
  });
}
