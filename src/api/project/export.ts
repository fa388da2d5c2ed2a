import type { Library } from "../../catalog/library.ts";
import { Findings } from "../../core/findings.ts";
import { completeSize, nearestEven } from "../../core/geometry.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import { type Task, unwatched } from "../../core/task.ts";
import { fpsOf, makeRate } from "../../core/time.ts";
import { turns } from "../../media/queues.ts";
import { withinLimits } from "../../operations/apply.ts";
import { fit } from "../../operations/strip/fit.ts";
import { conform } from "../../operations/strip/retime.ts";
import type { Strip } from "../../operations/strip/strip.ts";
import type { Work } from "../../project/job.ts";
import type { JobStatus } from "../../project/job-store.ts";
import type { Quality } from "../../render/encoding.ts";
import { reportOn } from "../../render/report.ts";
import { checkPlan, predict } from "../edit.ts";
import { OutputFile } from "../output-file.ts";
import type { Session } from "../session.ts";
import { type Codec, renderAs } from "./codecs.ts";
import { chooseFormat, type Format, readBitrate } from "./formats.ts";
import { MediaPool, type Programme } from "./media-pool.ts";

export interface ExportRequest {
  output_path: string;
  format?: Format | undefined;
  codec?: Codec | undefined;
  width?: number | undefined;
  height?: number | undefined;
  /** Such as "8M". */
  bitrate?: string | undefined;
  quality?: Quality | undefined;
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

/** Browsers slow down a GIF whose frames last less than 20 ms. */
const MOST_GIF_FPS = 50;

/** One export already keeps every core busy, so the next is done sooner if it waits. */
const inTurn = turns(1);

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
  task.signal.addEventListener("abort", stop);
  const { lowered, findings } = await programmeOf(library, request.plan);
  const checked = await findings.attempt({}, async () => {
    const { format, codec } = chooseFormat(request);
    const file = await OutputFile.at(session, library, request.output_path, `.${format}`, request.overwrite);
    return lowered && codec && videoExport(session, lowered, file, { ...request, format, codec }, findings);
  });
  task.signal.removeEventListener("abort", stop);
  task.signal.throwIfAborted();
  const { errors, warnings } = findings;
  if (!checked) return { job_id: null, errors, warnings };
  const { id } = session.jobs.start("export", (own) => {
    own.signal.addEventListener("abort", stop);
    return checked.work(own);
  });
  session.project.exports.record(id, checked.frames);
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
  library: Library,
  plan: unknown,
): Promise<{ lowered: Programme | undefined; findings: Findings }> {
  if (plan !== undefined && plan !== null) return checkPlan(library, plan);
  const findings = new Findings();
  const { timeline } = library.shelves.project.history.current();
  return { lowered: await new MediaPool(library).programme(timeline, findings), findings };
}

interface Export {
  frames: number;
  work: Work;
}

function videoExport(
  { workshop }: Session,
  programme: Programme,
  file: OutputFile,
  request: ExportRequest & { format: Format; codec: Codec },
  findings: Findings,
): Export {
  const { codec, quality = programme.quality } = request;
  const bitrate = request.bitrate === undefined ? undefined : readBitrate(request.bitrate);
  if (bitrate && (codec === "prores" || codec === "gif"))
    findings.warn("bitrate_ignored", `${codec} has no bit rate to set. Lower its size instead.`, {
      field: "bitrate",
    });
  const strip = delivered(programme, request);
  const container = request.format === "mov" ? "mov" : "mp4";
  const loudness = codec === "gif" ? undefined : programme.timeline.output.loudness;
  const work: Work = async (task) => {
    const rendered = await file.write((path) =>
      renderAs(workshop, codec, { quality, bitrate, container }, { strip, loudness, path }, task),
    );
    const output = { ...predict(strip), codec, ...reportOn(rendered, strip, loudness, findings) };
    return { output_path: file.path, warnings: findings.warnings, output };
  };
  return { frames: strip.frames, work: (task) => inTurn(task.signal, () => work(task)) };
}

/** The finished programme at the export's size, so that text keeps its share of the frame. */
function delivered({ strip, timeline }: Programme, { width, height, codec }: ExportRequest): Strip {
  const asked = { width: width && nearestEven(width), height: height && nearestEven(height) };
  const sized = withinLimits(fit(strip, completeSize(asked, strip.size), timeline.output.fit));
  const step = codec === "gif" ? Math.ceil(fpsOf(strip.rate) / MOST_GIF_FPS) : 1;
  return conform(sized, makeRate(strip.rate.num, strip.rate.den * step), Math.ceil(strip.frames / step));
}
