import type { Problem } from "../core/problem.ts";
import { Failure, problemOf } from "../core/problem.ts";
import { divide } from "../core/task.ts";
import type { ProjectContext } from "../project/context.ts";
import { isFolder, mediaFilesIn } from "../project/media-files.ts";
import { CORES, concurrencyLimit } from "../runtime/concurrency.ts";
import type { Analysis, AnalysisOptions } from "./analyze-file.ts";
import { analyzeFile } from "./analyze-file.ts";
import { STAGES } from "./stages/index.ts";

export interface FolderAnalysis {
  sources: Omit<Analysis, "analyzers">[];
  /** Files that were left out, and stages that could not run. */
  warnings: Problem[];
}

/** As many as a catalog shows at first. */
const EARLY_KEYFRAMES = 12;

/** Analyses a file or a folder, and adds it to the working set. */
export async function analyzePath(
  context: ProjectContext,
  typed: string,
  { subtitles, ...options }: AnalysisOptions & { subtitles?: string | undefined },
): Promise<Analysis | FolderAnalysis> {
  const { media, task } = context;
  const path = media.locateSource(typed);
  if (await isFolder(path)) {
    if (!subtitles) return analyzeFolder(context, path, options);
    const message = `${path} is a folder, and subtitles belong to one recording. Give that file as path.`;
    throw new Failure("invalid_arguments", message, { field: "subtitles", value: subtitles });
  }
  if (!subtitles) return analyzeFile(context, path, options, task, EARLY_KEYFRAMES);
  // Loaded late, as their parsers would slow the server's start.
  const { readCues } = await import("../analysis/subtitles/read.ts");
  const { adoptSubtitles } = await import("./subtitles.ts");
  // A file that cannot be read is refused before the long work.
  await readCues(media.locate(subtitles));
  const analysis = await analyzeFile(context, path, options, task, EARLY_KEYFRAMES);
  const warnings = await adoptSubtitles(context, await media.openAsItIs(path), media.locate(subtitles));
  return { ...analysis, warnings: [...analysis.warnings, ...warnings] };
}

async function analyzeFolder(
  context: ProjectContext,
  folder: string,
  options: AnalysisOptions,
): Promise<FolderAnalysis> {
  const files = await mediaFilesIn(folder);
  const part = divide(
    context.task,
    files.map(({ bytes }) => bytes + 1e6),
  );
  const limit = concurrencyLimit(CORES);
  for (const { path } of files) context.project.workingSet.reserve(path);
  const outcomes = await Promise.allSettled(
    files.map(({ path }, index) =>
      limit(context.task.signal, async () =>
        analyzeFile(
          context,
          context.media.locate(path),
          options,
          part(index),
          index < EARLY_KEYFRAMES ? 1 : 0,
        ),
      ),
    ),
  );
  context.task.signal.throwIfAborted();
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
