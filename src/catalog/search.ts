import { embedTexts } from "../analysis/embeddings.ts";
import { digest } from "../core/digest.ts";
import { Findings } from "../core/findings.ts";
import type { Problem } from "../core/problem.ts";
import { divide, unwatched } from "../core/task.ts";
import type { Source } from "../media/source.ts";
import type { ProjectContext } from "../project/context.ts";
import type { Project } from "../project/project.ts";
import { nothingAnalysed } from "../project/working-set.ts";
import { momentsOf } from "./moments.ts";
import type { Moment } from "./search-index.ts";
import { SearchIndex } from "./search-index.ts";

export interface Matches {
  matches: Moment[];
  warnings?: Problem[];
}

interface Searched {
  label: string;
  source: Source;
}

/** The latest index of each working set, with the state that it was built from. */
const indexes = new WeakMap<Project, { state: string; index: SearchIndex }>();

/** Moments of the working set that match by words or by meaning, best first. Without the model: by words. */
export async function search(context: ProjectContext, query: string, limit: number): Promise<Matches> {
  const { runtime, task } = context;
  const { workingSet } = context.project;
  if (context.media.workingSet().length === 0) throw nothingAnalysed();
  const findings = new Findings();
  const opened = context.media.workingSet().map((asset) =>
    findings.attempt({}, async () => ({
      label: asset.label,
      source: await context.media.openAnalysed(asset),
    })),
  );
  const searched = (await Promise.all(opened)).filter((item) => item !== undefined);
  const [vector] =
    (await findings.attempt({ field: "query" }, () =>
      embedTexts(runtime, [query], unwatched(task.signal)),
    )) ?? [];
  if (workingSet.running.size > 0)
    findings.warn("still_analysing", "Analysis is still running, so some footage was not searched.");
  const index = await indexOf(context, searched, vector !== undefined);
  const warnings = [...findings.errors, ...findings.warnings];
  return { matches: index.search(query, vector, limit), ...(warnings.length > 0 && { warnings }) };
}

async function indexOf(
  context: ProjectContext,
  searched: readonly Searched[],
  byMeaning: boolean,
): Promise<SearchIndex> {
  const { runtime, project } = context;
  const editions = searched.map(({ label, source }) => {
    const transcript = context.knownTranscript(source);
    return [label, source.path, transcript?.id, transcript?.edition];
  });
  const state = digest([editions, byMeaning, project.workingSet.analyses]);
  const known = indexes.get(project);
  if (known?.state === state) return known.index;

  const moments = searched.map(({ label, source }) => momentsOf(context, label, source));
  const part = divide(
    context.task,
    moments.map(({ length }) => length),
  );
  const vectors: Float32Array[][] = [];
  // Source by source, so that each one's vectors are found in the cache whatever else is searched.
  for (const [at, list] of (byMeaning ? moments : []).entries()) {
    vectors.push(
      await embedTexts(
        runtime,
        list.map(({ text }) => text),
        part(at),
      ),
    );
  }
  const index = new SearchIndex(moments.flat(), vectors.flat());
  indexes.set(project, { state, index });
  return index;
}
