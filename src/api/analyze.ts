import type { Library } from "../catalog/library.ts";
import { STAGES } from "../catalog/stages.ts";
import { type Problem, problemOf } from "../core/problem.ts";
import { divide, type Task, unwatched } from "../core/task.ts";
import { CORES, concurrencyLimit } from "../runtime/concurrency.ts";
import { type Analysis, type AnalyzeRequest, analyzeFile } from "./analyze-file.ts";
import { isFolder, mediaFilesIn } from "./media-files.ts";
import type { Session } from "./session.ts";

export interface FolderAnalysis {
  sources: Omit<Analysis, "analyzers">[];
  /** Files that were left out, and stages that could not run. */
  warnings: Problem[];
}

/** As many as a catalog shows at first. */
const EARLY_KEYFRAMES = 12;

/** Analyses a file or a folder, and adds it to the working set. */
export async function analyzeVideo(
  session: Session,
  request: AnalyzeRequest,
  task: Task = unwatched(),
): Promise<Analysis | FolderAnalysis> {
  const library = session.library(task);
  const path = await library.locate(request.path);
  return (await isFolder(path))
    ? analyzeFolder(library, path, request)
    : analyzeFile(library, path, request, task, EARLY_KEYFRAMES);
}

async function analyzeFolder(
  library: Library,
  folder: string,
  request: AnalyzeRequest,
): Promise<FolderAnalysis> {
  const files = await mediaFilesIn(folder);
  const part = divide(
    library.task,
    files.map(({ bytes }) => bytes + 1e6),
  );
  const limit = concurrencyLimit(CORES);
  for (const { path } of files) library.shelves.workingSet.reserve(path);
  const outcomes = await Promise.allSettled(
    files.map(({ path }, index) =>
      limit(library.task.signal, async () =>
        analyzeFile(
          library,
          await library.locate(path),
          request,
          part(index),
          index < EARLY_KEYFRAMES ? 1 : 0,
        ),
      ),
    ),
  );
  library.task.signal.throwIfAborted();
  const skipped = outcomes.flatMap((outcome, index) =>
    outcome.status === "rejected"
      ? { ...problemOf(outcome.reason), location: files[index]?.path ?? null }
      : [],
  );
  const analyses = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
  // A missing model is said once, not once a file.
  const shared = new Map(
    analyses
      .flatMap(({ warnings }) => warnings.filter(isOfStage))
      .map((warning) => [`${warning.field} ${warning.code}`, warning]),
  );
  const sources = analyses.map(({ analyzers: _, warnings, ...analysis }) => ({
    ...analysis,
    warnings: warnings.filter((warning) => !isOfStage(warning)),
  }));
  return { sources, warnings: [...skipped, ...shared.values()] };
}

function isOfStage({ field }: Problem): boolean {
  return STAGES.some(({ name }) => name === field);
}
