import { Findings } from "../core/findings.ts";
import type { Problem } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { divide } from "../core/task.ts";
import { createContext } from "../project/context.ts";
import type { Session } from "../project/session.ts";
import type { FolderAnalysis } from "./analyze.ts";
import { analyzePath } from "./analyze.ts";
import type { AnalysisOptions } from "./analyze-file.ts";

export interface Analyses extends FolderAnalysis {
  /** Paths that could not be analysed. The others still are. */
  errors: Problem[];
}

/** Analyses several files and folders into one working set, in the order given. */
export async function analyzeAll(
  session: Session,
  paths: readonly string[],
  options: AnalysisOptions,
  task: Task,
): Promise<Analyses> {
  const findings = new Findings();
  const part = divide(
    task,
    paths.map(() => 1),
  );
  const sources: Analyses["sources"] = [];
  const warnings = new Map<string, Problem>();
  for (const [index, path] of paths.entries()) {
    const result = await findings.attempt({}, () =>
      analyzePath(createContext(session, part(index)), path, options),
    );
    task.signal.throwIfAborted();
    if (!result) continue;
    const analyses = "sources" in result ? result.sources : [result];
    sources.push(...analyses);
    // A missing model is said once, not once a file.
    for (const warning of [result, ...analyses].flatMap((analysis) => analysis.warnings))
      warnings.set(warning.message, warning);
  }
  return { sources, warnings: [...warnings.values()], errors: findings.errors };
}
