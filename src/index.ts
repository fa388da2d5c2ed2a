import { z } from "zod";
import * as analysis from "./api/analyze.ts";
import { type Call, checked, type OutputRequest, type Work } from "./api/call.ts";
import * as catalog from "./api/catalog.ts";
import * as health from "./api/doctor.ts";
import * as edit from "./api/edit.ts";
import * as exporting from "./api/export-edit.ts";
import * as generation from "./api/generation.ts";
import * as jobs from "./api/jobs.ts";
import * as preview from "./api/preview.ts";
import * as assets from "./api/project/assets.ts";
import * as queue from "./api/project/export.ts";
import * as frame from "./api/project/inspect-frame.ts";
import * as media from "./api/project/inspect-media.ts";
import * as timeline from "./api/project/inspect-timeline.ts";
import * as batch from "./api/project/perform.ts";
import * as projects from "./api/project/projects.ts";
import * as saved from "./api/saved-analysis.ts";
import * as scenes from "./api/scenes.ts";
import * as search from "./api/search.ts";
import * as transcript from "./api/transcript.ts";
import * as whole from "./api/whole-catalog.ts";
import type { EditPlan } from "./plan/schema.ts";
import { TOOLS } from "./tools/index.ts";

/** What `analyzeVideo` gives for a folder. */
export type { FolderAnalysis } from "./api/analyze.ts";
/** What `analyzeVideo` takes, and gives for a file. */
export type { Analysis, AnalyzeRequest } from "./api/analyze-file.ts";
export type { Call, CallOptions, OutputRequest, Progress } from "./api/call.ts";
/** What `buildCatalog` takes and gives. */
export type { Catalog, CatalogRequest } from "./api/catalog.ts";
export type { Check, Diagnosis } from "./api/doctor.ts";
/** What checking, repairing and rendering a plan give. */
export type { Prediction, Repaired, RunResult, Validation } from "./api/edit.ts";
export type { Exported } from "./api/export-edit.ts";
/** What `prepareGeneration` takes, and its job gives. */
export type { Generated, GenerationRequest } from "./api/generation.ts";
/** The state of a job. */
export type { JobReport } from "./api/jobs.ts";
/** What `previewEdit` gives. */
export type { Preview } from "./api/preview.ts";
/** What `organizeAssets` takes and gives. */
export type { AssetEntry, Organized, OrganizeRequest } from "./api/project/assets.ts";
/** What the export functions take and give. */
export type { ExportProgress, ExportRequest, Queued } from "./api/project/export.ts";
/** What `inspectFrame` gives. */
export type { FrameView } from "./api/project/inspect-frame.ts";
/** What `inspectMedia` takes and gives. */
export type { MediaRequest, MediaView } from "./api/project/inspect-media.ts";
/** What `inspectTimeline` gives. */
export type { TimelineView } from "./api/project/inspect-timeline.ts";
/** What a batch of commands comes to. `ok` tells them apart. */
export type { Accepted, Rejected } from "./api/project/perform.ts";
/** What `inspectProject` takes and gives. */
export type { ProjectQuery, ProjectView } from "./api/project/projects.ts";
/** What `exportAnalysis` and `importAnalysis` give. */
export type { SavedAnalysis } from "./api/saved-analysis.ts";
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
export { describePlan } from "./plan/describe.ts";
export { planJsonSchema } from "./plan/json-schema.ts";
/** Which scenes play, in what order, and what is done to them. */
export type { EditPlan } from "./plan/schema.ts";
export { AutoEditor, type AutoEditorOptions, type Brief } from "./planner/auto-editor.ts";
export type { Planned } from "./planner/brief.ts";
/** Reads a `Session`'s settings from environment variables. */
export { readSettings, type Settings } from "./runtime/settings.ts";

/** A plan, its JSON text, or the path of a `.json` file that holds one. */
export interface PlanRequest {
  plan: EditPlan | string;
}

/** Commands for the timeline, such as `{ type: "trim", clip_id: "clip_001", new_duration: 4.5 }`. */
export interface BatchRequest {
  operations: readonly { type: string; [field: string]: unknown }[];
}

/** Text at a time, with `style`, `position`, `animation` and the other fields of the `add_caption` tool. */
export interface CaptionRequest {
  text: string;
  start_time: number;
  duration: number;
  [look: string]: unknown;
}

type Outcome = batch.Accepted | batch.Rejected;

/** The function that a tool calls, behind that tool's own checks. */
function tool<Request, Result>(name: string, work: Work<Request, Result>): Call<Request, Result> {
  return checked(TOOLS.find((candidate) => candidate.name === name)?.input ?? z.never(), work);
}

/** Finds the shots, speech, faces and sounds in a file or a folder, and adds it to the working set. */
export const analyzeVideo = tool("analyze_video", analysis.analyzeVideo);
/** Saves a source's analysis as JSON, for another machine. */
export const exportAnalysis = tool("export_analysis", saved.exportAnalysis);
/** Loads a saved analysis in place of analysing its source, which must be unchanged. */
export const importAnalysis = tool("import_analysis", saved.importAnalysis);
/** One page of scenes with their first keyframes, sized for a model to read. */
export const buildCatalog = tool("build_catalog", catalog.buildCatalog);
/** Every scene with its text in full, and no keyframes. */
export const wholeCatalog = tool("build_catalog", whole.wholeCatalog);
/** A JPEG for each of up to 12 scenes, or an `unknown_scene_ids` problem. */
export const sceneKeyframes = tool("scene_keyframes", scenes.sceneKeyframes);
/** What is said in each scene, by id, or an `unknown_scene_ids` problem. */
export const sceneTranscripts = tool("scene_transcripts", scenes.sceneTranscripts);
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

/** Makes a named project the session's current one, and creates it if it is new. */
export const openProject = tool("open_project", projects.openProject);
/** The project's settings, tracks, bins, assets and jobs. */
export const inspectProject = tool("inspect_project", projects.inspectProject);
/** Imports files into the project, and bins, tags and relinks them. Files on disk never move. */
export const organizeAssets = tool("organize_assets", assets.organizeAssets);
/** The size, codec, duration and streams of an asset or any file; for music, its beats. */
export const inspectMedia = tool("inspect_media", media.inspectMedia);
/** A page of the timeline's clips, captions and gaps, with its revision. */
export const inspectTimeline = tool("inspect_timeline", timeline.inspectTimeline);
/** A JPEG of the timeline at a time, or of an asset. */
export const inspectFrame = tool("inspect_frame", frame.inspectFrame);
/** What `performEdit` would do, with nothing changed. */
export const proposeEdit = tool<BatchRequest, Outcome>("propose_edit", batch.proposeEdit);
/** Applies all of a batch or none of it, and none if the timeline is no longer at `expected_revision`. */
export const performEdit = tool<BatchRequest & { expected_revision?: number }, Outcome>(
  "perform_edit",
  batch.performEdit,
);
/** Shows text over the timeline. */
export const addCaption = tool<CaptionRequest, Outcome>("add_caption", batch.addCaption);
/** Exports the timeline or a plan, and waits for the file. It succeeded only if `output_path` is set. */
export const exportEdit = tool("prepare_export", exporting.exportEdit);
/** Queues an export and gives its job's id. The job keeps the program running until it ends. */
export const prepareExport = tool("prepare_export", queue.prepareExport);
/** An export's status, frames and estimate. */
export const inspectExportProgress = tool("inspect_export_progress", queue.inspectExportProgress);
/** Queues a ComfyUI workflow and gives its job's id. The results become assets. */
export const prepareGeneration = tool("prepare_generation", generation.prepareGeneration);

/** Waits for a job, and gives its state. */
export const inspectJobStatus = tool("inspect_job_status", jobs.inspectJobStatus);
/** Stops a job, whichever process runs it. */
export const cancelJob = tool("cancel_job", jobs.cancelJob);
/** Looks at FFmpeg, the folders, the models and Ollama. It downloads nothing. */
export const doctor = checked<object, health.Diagnosis>(z.strictObject({}), (session, _, task) =>
  health.doctor(session, task),
);
