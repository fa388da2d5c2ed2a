import { embedTexts } from "../analysis/embeddings.ts";
import type { Library, Shelves } from "../catalog/library.ts";
import { momentsOf } from "../catalog/moments.ts";
import { type Moment, SearchIndex } from "../catalog/search-index.ts";
import { nothingAnalysed } from "../catalog/working-set.ts";
import { digest } from "../core/digest.ts";
import { Findings } from "../core/findings.ts";
import type { Problem } from "../core/problem.ts";
import { divide, type Task, unwatched } from "../core/task.ts";
import type { Source } from "../media/source.ts";
import type { Session } from "./session.ts";

export interface Matches {
  matches: Moment[];
  warnings?: Problem[];
}

interface Searched {
  label: string;
  source: Source;
}

/** The latest index of each working set, with the state that it was built from. */
const indexes = new WeakMap<Shelves, { state: string; index: SearchIndex }>();

/** Moments of the working set that match by words or by meaning, best first. Without the model: by words. */
export async function searchFootage(
  session: Session,
  { query, limit = 10 }: { query: string; limit?: number },
  task: Task = unwatched(),
): Promise<Matches> {
  const library = session.library(task);
  const { runtime, workingSet } = library.shelves;
  if (library.working().length === 0) throw nothingAnalysed();
  const findings = new Findings();
  const opened = library
    .working()
    .map((footage) =>
      findings.attempt({}, async () => ({ label: footage.label, source: await library.sourceOf(footage) })),
    );
  const searched = (await Promise.all(opened)).filter((item) => item !== undefined);
  const [vector] =
    (await findings.attempt({ field: "query" }, () =>
      embedTexts(runtime, [query], unwatched(task.signal)),
    )) ?? [];
  if (workingSet.running.size > 0)
    findings.warn("still_analysing", "Analysis is still running, so some footage was not searched.");
  const index = await indexOf(library, searched, vector !== undefined);
  const warnings = [...findings.errors, ...findings.warnings];
  return { matches: index.search(query, vector, limit), ...(warnings.length > 0 && { warnings }) };
}

async function indexOf(
  library: Library,
  searched: readonly Searched[],
  byMeaning: boolean,
): Promise<SearchIndex> {
  const { shelves } = library;
  const editions = searched.map(({ label, source }) => {
    const transcript = library.knownTranscript(source);
    return [label, source.path, transcript?.id, transcript?.edition];
  });
  const state = digest([editions, byMeaning, shelves.workingSet.analyses]);
  const known = indexes.get(shelves);
  if (known?.state === state) return known.index;

  const moments = searched.map(({ label, source }) => momentsOf(library, label, source));
  const part = divide(
    library.task,
    moments.map(({ length }) => length),
  );
  const vectors: Float32Array[][] = [];
  // Source by source, so that each one's vectors are found in the cache whatever else is searched.
  for (const [at, list] of (byMeaning ? moments : []).entries()) {
    vectors.push(
      await embedTexts(
        shelves.runtime,
        list.map(({ text }) => text),
        part(at),
      ),
    );
  }
  const index = new SearchIndex(moments.flat(), vectors.flat());
  indexes.set(shelves, { state, index });
  return index;
}
