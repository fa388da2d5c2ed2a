import { randomBytes } from "node:crypto";
import { mkdir, readFile, rename } from "node:fs/promises";
import { basename, dirname, join, win32 } from "node:path";
import type { Library } from "../catalog/library.ts";
import { Findings } from "../core/findings.ts";
import { Failure, messageOf, type Problem } from "../core/problem.ts";
import { type Task, unwatched } from "../core/task.ts";
import { ComfyUi } from "../generation/comfyui.ts";
import { readWorkflow, withParameters } from "../generation/workflow.ts";
import { withTemporary } from "../runtime/children.ts";
import { type AssetEntry, entryOf, importAssets } from "./project/assets.ts";
import type { Session } from "./session.ts";

export interface GenerationRequest {
  /** In ComfyUI's API format: an object, its JSON text, or the path of a file that holds it. */
  workflow: unknown;
  parameters?: Readonly<Record<string, unknown>> | undefined;
  timeout_seconds?: number | undefined;
}

export interface Generated {
  assets: AssetEntry[];
  warnings: Problem[];
}

export const GENERATION_SECONDS = 1800;
/** Names both the folder in the project and the bin. */
const GENERATED = "generated";

/** Queues a workflow in ComfyUI. The job's result is `Generated`. */
export async function prepareGeneration(
  session: Session,
  { workflow, parameters = {}, timeout_seconds = GENERATION_SECONDS }: GenerationRequest,
  task: Task = unwatched(),
): Promise<{ job_id: string; warnings: Problem[] }> {
  const filled = withParameters(readWorkflow(await contentOf(session.library(task), workflow)), parameters);
  const comfy = new ComfyUi(session.runtime.settings.comfyUiUrl);
  const { id, warnings } = await comfy.submit(filled, task.signal);
  const job = session.jobs.start("generation", async (own) => {
    const library = session.library(own);
    const timeout = AbortSignal.timeout(Math.ceil(timeout_seconds * 1000));
    const signal = AbortSignal.any([own.signal, timeout]);
    const paths = await collect(library, comfy, id, { ...own, signal }).catch(async (error: unknown) => {
      if (signal.aborted) await comfy.withdraw(id);
      throw timeout.aborted ? timedOut(timeout_seconds) : error;
    });
    return importGenerated(library, paths);
  });
  return { job_id: job.id, warnings };
}

async function contentOf(library: Library, workflow: unknown): Promise<unknown> {
  if (typeof workflow !== "string") return workflow;
  const path = workflow.trim().startsWith("{") ? undefined : await library.locate(workflow);
  try {
    return JSON.parse((path ? await readFile(path, "utf8") : workflow).trim());
  } catch (error) {
    const message = `${path ?? "The workflow"} cannot be read as JSON: ${messageOf(error)}`;
    throw new Failure("workflow_invalid", message, { field: "workflow" });
  }
}

function timedOut(seconds: number): Failure {
  const message = `ComfyUI did not finish within ${seconds} s, and the project is unchanged. Call again with a larger timeout_seconds.`;
  return new Failure("job_stale", message, { field: "timeout_seconds", limit: seconds });
}

/** Waits for a workflow's files. They appear in the project together, and only once all have arrived. */
async function collect({ shelves }: Library, comfy: ComfyUi, id: string, task: Task): Promise<string[]> {
  const files = await comfy.finish(id, task);
  if (files.length === 0) {
    const message = "The workflow ran but saved no file. Add a node such as SaveImage or SaveVideo.";
    throw new Failure("generation_failed", message);
  }
  const folder = await shelves.locate(
    join(shelves.project.folder, GENERATED, randomBytes(4).toString("hex")),
  );
  // The number keeps apart files of one name from several of ComfyUI's folders.
  const named = files.map((file, index) => ({ file, name: `${index + 1}-${win32.basename(file.filename)}` }));
  const partial = join(dirname(folder), `.${basename(folder)}.part`);
  await withTemporary(partial, async () => {
    await mkdir(partial, { recursive: true });
    for (const { file, name } of named) await comfy.download(file, join(partial, name), task.signal);
    await rename(partial, folder);
  });
  return named.map(({ name }) => join(folder, name));
}

async function importGenerated(library: Library, paths: readonly string[]): Promise<Generated> {
  const findings = new Findings();
  const assets = await importAssets(library, paths, findings, { bin: GENERATED });
  if (assets.length > 0) return { assets: assets.map(entryOf), warnings: findings.errors };
  const message = `The workflow saved no image, video or sound, only ${paths.join(", ")}. Add a node such as SaveImage.`;
  throw new Failure("generation_failed", message, { detail: findings.errors });
}
