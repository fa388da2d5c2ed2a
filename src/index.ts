import { z } from "zod";
import * as analysis from "./api/analyze.ts";
import * as auto from "./api/auto-editor/index.ts";
import * as catalog from "./api/catalog.ts";
import * as health from "./api/doctor.ts";
import * as edit from "./api/edit.ts";
import * as jobs from "./api/jobs.ts";
import * as preview from "./api/preview.ts";
import * as search from "./api/search.ts";
import { Session } from "./api/session.ts";
import * as transcript from "./api/transcript.ts";
import * as whole from "./api/whole-catalog.ts";
import { Findings } from "./core/findings.ts";
import { readInput } from "./core/input.ts";
import { once } from "./core/memo.ts";
import { clamp } from "./core/numbers.ts";
import { Failure, problemOf } from "./core/problem.ts";
import type { Task } from "./core/task.ts";
import type { EditPlan } from "./plan/schema.ts";
import { TOOLS } from "./tools/index.ts";

/** What `analyzeVideo` takes, and gives for a file or a folder. */
export type { Analysis, AnalyzeRequest, FolderAnalysis } from "./api/analyze.ts";
/** What an `AutoEditor` made of a brief. */
export type { Planned } from "./api/auto-editor/index.ts";
/** What `buildCatalog` takes and gives. */
export type { Catalog, CatalogRequest } from "./api/catalog.ts";
export type { Check, Diagnosis } from "./api/doctor.ts";
/** What checking, repairing and rendering a plan give. */
export type { Prediction, Repaired, RunResult, Validation } from "./api/edit.ts";
/** The state of a job. */
export type { JobReport } from "./api/jobs.ts";
/** What `previewEdit` gives. */
export type { Preview } from "./api/preview.ts";
/** What `searchFootage` gives. */
export type { Matches } from "./api/search.ts";
/** A project, its settings and its footage. Calls share one from the environment unless they are given another. */
export { Session, type SessionOptions } from "./api/session.ts";
/** What the transcript functions take and give. */
export type { Correction, TranscriptPage, TranscriptRequest } from "./api/transcript.ts";
export type { WholeCatalog } from "./api/whole-catalog.ts";
export type { Entry as Scene } from "./catalog/entries.ts";
export type { Image } from "./core/budget.ts";
/** A change that was made to a plan. */
export type { Repair } from "./core/findings.ts";
export { Failure, type Problem } from "./core/problem.ts";
/** Reads a `Session`'s settings from environment variables. */
export { readSettings, type Settings } from "./core/settings.ts";
export { describePlan } from "./plan/describe.ts";
export { planJsonSchema } from "./plan/json-schema.ts";
/** Which scenes play, in what order, and what is done to them. */
export type { EditPlan } from "./plan/schema.ts";

/** How far a call is. */
export interface Progress {
  /** From 0 to 1. It never goes back, and a call that returns ends at 1. */
  fraction: number;
  /** Such as "encoding". */
  activity: string | undefined;
}

/** The second argument of every call. */
export interface CallOptions {
  /** Stops the work and its child processes. The call then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
  /** Default: one that the whole program shares, with settings from the environment. */
  session?: Session | undefined;
}

/** A tool as a function. It rejects with a `Failure` where the tool would answer `isError`. */
export type Call<Request, Result> = (
  ...args: object extends Request
    ? [request?: Request, options?: CallOptions]
    : [request: Request, options?: CallOptions]
) => Promise<Result>;

/** A plan, its JSON text, or the path of a `.json` file that holds one. */
export interface PlanRequest {
  plan: EditPlan | string;
}

/** Where a video goes. */
export interface OutputRequest {
  /** The suffix becomes `.mp4`. */
  output_path: string;
  /** Replace an existing file. A source is never replaced. */
  overwrite?: boolean;
}

type Work<Request, Result> = (session: Session, request: Request, task: Task) => Result | Promise<Result>;

const sharedSession = once(() => new Session());

function checked<Request, Result>(schema: z.ZodType, work: Work<Request, Result>): Call<Request, Result> {
  // A tool hands what its schema passes to this same function, so the two types are known to agree.
  const typed = z.custom<Request>();
  return async (
    request: unknown = {},
    { signal = new AbortController().signal, onProgress, session }: CallOptions = {},
  ) => {
    signal.throwIfAborted();
    const findings = new Findings();
    const input = readInput(schema, request, findings, {}, "invalid_arguments");
    const { errors } = findings;
    if (errors[0])
      throw new Failure(errors[0].code, errors.map(({ message }) => message).join(" "), errors[0]);
    let last: Progress = { fraction: 0, activity: undefined };
    const report: Task["report"] = (fraction, activity = last.activity) => {
      last = { fraction: clamp(fraction, last.fraction, 1), activity };
      onProgress?.(last);
    };
    try {
      const result = await work(session ?? sharedSession(), typed.parse(input), { signal, report });
      report(1);
      return result;
    } catch (error) {
      signal.throwIfAborted();
      const fault = problemOf(error);
      throw error instanceof Failure || fault.code === "internal_error"
        ? error
        : new Failure(fault.code, fault.message, fault);
    }
  };
}

function tool<Request, Result>(name: string, work: Work<Request, Result>): Call<Request, Result> {
  return checked(TOOLS.find((candidate) => candidate.name === name)?.input ?? z.never(), work);
}

/** Finds the shots, speech, faces and sounds in a file or a folder, and adds it to the working set. */
export const analyzeVideo = tool("analyze_video", analysis.analyzeVideo);
/** One page of scenes with their first keyframes, sized for a model to read. */
export const buildCatalog = tool<catalog.CatalogRequest, catalog.Catalog>(
  "build_catalog",
  catalog.buildCatalog,
);
/** Every scene with its text in full, and no keyframes. */
export const wholeCatalog = tool<Omit<catalog.CatalogRequest, "cursor">, whole.WholeCatalog>(
  "build_catalog",
  whole.wholeCatalog,
);
/** A JPEG for each of up to 12 scenes, or an `unknown_scene_ids` problem. */
export const sceneKeyframes = tool("scene_keyframes", catalog.sceneKeyframes);
/** What is said in each scene, by id, or an `unknown_scene_ids` problem. */
export const sceneTranscripts = tool("scene_transcripts", catalog.sceneTranscripts);
/** A source's sentences, with times and word indices. Unlike the tool's, they are not paged. */
export const getTranscript = tool("get_transcript", (session, request: transcript.TranscriptRequest, task) =>
  transcript.getTranscript(session, request, task, Infinity),
);
/** Moments that match a query by their words or their meaning, best first. */
export const searchFootage = tool("search_footage", search.searchFootage);
/** Respells misheard words. Their indices and times stay. */
export const correctTranscript = tool("correct_transcript", transcript.correctTranscript);

/** Every error and warning of a plan, and the size and length of its result. */
export const validateEdit = tool<PlanRequest, edit.Validation>("validate_edit", edit.validateEdit);
/** Clamps whatever in a plan has one right answer, and gives it back with concrete times. */
export const repairEdit = tool<PlanRequest, edit.Repaired>("repair_edit", edit.repairEdit);
/** Contact sheets of a plan as it will render, without rendering it. */
export const previewEdit = tool<PlanRequest & { times?: readonly number[] }, preview.Preview>(
  "preview_edit",
  preview.previewEdit,
);
/** Repairs, checks and renders a plan. It succeeded only if `output_path` is set. */
export const runEdit = tool<PlanRequest & OutputRequest, edit.RunResult>("run_edit", edit.runEdit);

/** Waits for a job, and gives its state. */
export const inspectJobStatus = tool("inspect_job_status", jobs.inspectJobStatus);
/** Stops a job, whichever process runs it. */
export const cancelJob = tool("cancel_job", jobs.cancelJob);
/** Looks at FFmpeg, the folders, the models and Ollama. It downloads nothing. */
export const doctor = checked<object, health.Diagnosis>(z.strictObject({}), (session, _, task) =>
  health.doctor(session, task),
);

/** The footage, and what to make of it. */
export type Brief = Pick<auto.BriefRequest, "sources" | "brief">;
/** Which model plans, and in which session. */
export type AutoEditorOptions = Omit<auto.BriefRequest, keyof Brief> & Pick<CallOptions, "session">;

const planFromBrief = checked<auto.BriefRequest, auto.Planned>(auto.briefSchema, auto.planFromBrief);
const editFromBrief = checked<auto.BriefRequest & OutputRequest, auto.Planned & edit.RunResult>(
  auto.briefSchema.extend({ output_path: z.string().min(1), overwrite: z.boolean().optional() }),
  auto.editFromBrief,
);

/** Edits from a brief: a local Ollama model reads the catalog, writes a plan, and is told its errors. */
export class AutoEditor {
  readonly #options: AutoEditorOptions;

  constructor(options: AutoEditorOptions = {}) {
    this.#options = options;
  }

  /** Analyses the footage and plans, for up to three rounds. */
  plan(request: Brief, options?: CallOptions): Promise<auto.Planned> {
    const { session, ...planner } = this.#options;
    return planFromBrief({ ...planner, ...request }, { session, ...options });
  }

  /** Plans, then renders. It succeeded only if `output_path` is set. */
  edit(request: Brief & OutputRequest, options?: CallOptions): Promise<auto.Planned & edit.RunResult> {
    const { session, ...planner } = this.#options;
    return editFromBrief({ ...planner, ...request }, { session, ...options });
  }
}
