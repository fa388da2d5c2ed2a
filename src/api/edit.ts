import { readFile } from "node:fs/promises";
import type { Library } from "../catalog/library.ts";
import type { Strip } from "../compose/strip.ts";
import { Findings, type Repair } from "../core/findings.ts";
import { Failure, messageOf, type Problem } from "../core/problem.ts";
import { type Task, unwatched } from "../core/task.ts";
import { shownFps, shownSeconds } from "../core/time.ts";
import { type Lowered, lowerPlan } from "../plan/lower.ts";
import { review } from "../plan/review.ts";
import type { EditPlan } from "../plan/schema.ts";
import { defaultCodec, renderAs } from "../render/codecs/index.ts";
import { type RenderReport, reportOn } from "../render/report.ts";
import { OutputFile } from "./output-file.ts";
import type { Session } from "./session.ts";

export interface PlanRequest {
  /** An `EditPlan`, its JSON text, or the path of a `.json` file that holds one. */
  plan: unknown;
}

export interface Prediction {
  duration: number;
  width: number;
  height: number;
  fps: number;
  frames: number;
}

export interface Validation {
  valid: boolean;
  errors: Problem[];
  warnings: Problem[];
  output: Prediction | null;
  /** When each segment starts on the programme, before its post-operations: the clock of an overlay's `at`. */
  segment_starts?: number[];
}

export interface Repaired {
  edit: EditPlan | null;
  repairs: Repair[];
  errors: Problem[];
}

export interface RunResult {
  output_path: string | null;
  errors: Problem[];
  warnings: Problem[];
  repairs: Repair[];
  output: (Prediction & RenderReport) | null;
}

/** Every problem of a plan as it stands, including those that a repair would put right. */
export async function validateEdit(
  session: Session,
  { plan }: PlanRequest,
  task: Task = unwatched(),
): Promise<Validation> {
  const { lowered, findings } = await checkPlan(session.library(task), plan);
  const errors = [...findings.errors, ...findings.repaired];
  const verdict = { valid: errors.length === 0, errors, warnings: findings.warnings };
  if (!lowered) return { ...verdict, output: null };
  const { tracks, canvas } = lowered.timeline;
  const segment_starts = tracks[0]?.clips.map(({ start }) => shownSeconds(start, canvas.rate));
  return { ...verdict, output: predict(lowered.strip), segment_starts };
}

export async function repairEdit(
  session: Session,
  { plan }: PlanRequest,
  task: Task = unwatched(),
): Promise<Repaired> {
  const { lowered, findings } = await checkPlan(session.library(task), plan);
  return { edit: lowered ? await lowered.edit() : null, repairs: findings.repairs, errors: findings.errors };
}

/** Repairs, checks and renders a plan to an MP4. */
export async function runEdit(
  session: Session,
  request: PlanRequest & { output_path: string; overwrite?: boolean },
  task: Task = unwatched(),
): Promise<RunResult> {
  const library = session.library(task);
  const { lowered, findings } = await checkPlan(library, request.plan);
  const { errors, warnings, repairs } = findings;
  const file = await findings.attempt({ field: "output_path" }, () =>
    OutputFile.at(session, library, request.output_path, ".mp4", request.overwrite),
  );
  if (!lowered || !file) return { output_path: null, errors, warnings, repairs, output: null };
  const { strip, quality, timeline } = lowered;
  const { loudness } = timeline.output;
  const rendered = await file.write((path) =>
    renderAs(
      session.runtime,
      defaultCodec("mp4"),
      { container: "mp4", quality },
      { strip, loudness, path },
      task,
    ),
  );
  return {
    output_path: file.path,
    errors,
    warnings,
    repairs,
    output: { ...predict(strip), ...reportOn(rendered, strip, loudness, findings) },
  };
}

/** Lowers a plan with its repairs made. `lowered` is undefined if errors remain. */
export async function checkPlan(
  library: Library,
  plan: unknown,
): Promise<{ lowered: Lowered | undefined; findings: Findings }> {
  const findings = new Findings();
  const content = await findings.attempt({ field: "plan" }, () => loadPlan(library, plan));
  const lowered = findings.errors.length > 0 ? undefined : await lowerPlan(library, content, findings);
  if (lowered) await review(lowered, library, findings);
  return { lowered: findings.errors.length > 0 ? undefined : lowered, findings };
}

export function predict({ frames, rate, size }: Strip): Prediction {
  return {
    duration: shownSeconds(frames, rate),
    width: size.width,
    height: size.height,
    fps: shownFps(rate),
    frames,
  };
}

async function loadPlan(library: Library, plan: unknown): Promise<unknown> {
  if (typeof plan !== "string") return plan;
  const path = /\.json["']?$/i.test(plan.trim()) ? await library.locate(plan) : undefined;
  try {
    // JSON5 takes what people save: a byte-order mark, comments, trailing commas.
    const { default: json5 } = await import("json5");
    return json5.parse(path ? await readFile(path, "utf8") : plan);
  } catch (error) {
    throw new Failure("schema_invalid", `${path ?? "The plan"} cannot be read as JSON: ${messageOf(error)}`);
  }
}
