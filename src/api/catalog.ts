import { sep } from "node:path";
import { type Entry, entriesOf } from "../catalog/entries.ts";
import type { Library } from "../catalog/library.ts";
import { fitPage, MOST_SCENES_A_PAGE } from "../catalog/page.ts";
import { type Scene, shotScene, speechScene } from "../catalog/scenes.ts";
import { type PassageLimits, passagesWithin } from "../catalog/sentences.ts";
import { nothingAnalysed } from "../catalog/working-set.ts";
import { Findings } from "../core/findings.ts";
import { Failure, failureOf, type Problem } from "../core/problem.ts";
import { type Task, unwatched } from "../core/task.ts";
import type { Source } from "../media/source.ts";
import type { Footage } from "../project/footage.ts";
import { isFolder } from "./media-files.ts";
import { type Illustrated, showKeyframes } from "./scenes.ts";
import type { Session } from "./session.ts";

export interface CatalogRequest {
  /** Analysed files or folders. Default: the working set. */
  sources?: readonly string[] | undefined;
  cursor?: string | undefined;
  /** `speech` lists passages of whole sentences in place of shots. */
  mode?: "visual" | "speech";
  speech?: PassageLimits | undefined;
}

export interface Catalog extends Illustrated {
  scenes: Entry[];
  total_scenes?: number;
  next_cursor?: string;
  /** Analysis stages that have not finished. */
  running?: { source: string; stages: string[] }[];
  warnings?: Problem[];
}

const USUAL_PASSAGES: PassageLimits = { min_duration: 10, max_duration: 60, pause_duration: 0.8 };

/** One page of scenes with their first keyframes, sized for a reply. */
export async function buildCatalog(
  session: Session,
  request: CatalogRequest = {},
  task: Task = unwatched(),
): Promise<Catalog> {
  const library = session.library(task);
  const findings = new Findings();
  const all = await listScenes(library, request, findings);
  const running = [...library.shelves.workingSet.running].map(([source, stages]) => ({
    source,
    stages: [...stages],
  }));
  const first = Number(request.cursor ?? 0);
  if (!Number.isInteger(first) || first < 0 || (first > 0 && first >= all.length)) {
    throw new Failure("invalid_cursor", "Give the next_cursor of the last page, or none for the first.", {
      field: "cursor",
      value: request.cursor,
    });
  }
  const { scenes, images, shortened } = fitPage(
    entriesOf(library, all.slice(first, first + MOST_SCENES_A_PAGE)),
  );
  const next = first + scenes.length;
  const shown = await showKeyframes(library, all.slice(first, next), images, findings);
  const notes = [
    shown.note,
    shortened &&
      "Text was shortened to fit: get_transcript has all the speech, and naming fewer sources shows more.",
    next < all.length &&
      `These are scenes ${first + 1} to ${next} of ${all.length}. Call build_catalog with cursor "${next}" for more.`,
    running.length > 0 && "Analysis is still running: call again later for what is null or missing.",
    all.length === 0 && request.mode === "speech" && "No passage of whole sentences fits these limits.",
  ];
  const warnings = [...findings.errors, ...findings.warnings];
  return {
    scenes,
    ...(scenes.length < all.length && { total_scenes: all.length }),
    ...(next < all.length && { next_cursor: String(next) }),
    ...(running.length > 0 && { running }),
    ...(warnings.length > 0 && { warnings }),
    images: shown.images,
    note: notes.filter(Boolean).join(" ") || undefined,
  };
}

/** Every scene of the given sources, or of the working set. A file that has changed or gone is reported and left out. */
export async function listScenes(
  library: Library,
  request: CatalogRequest,
  findings: Findings,
): Promise<Scene[]> {
  const footage = request.sources?.length ? await footageAt(library, request.sources) : library.working();
  if (footage.length === 0 && library.shelves.workingSet.running.size === 0) throw nothingAnalysed();
  const lists = footage.map((item) =>
    findings.attempt({}, async () => {
      const source = await library.sourceOf(item);
      if (request.mode === "speech")
        return spokenScenes(library, item.label, source, request.speech ?? USUAL_PASSAGES);
      return library.shotsOf(source).map((shot, index) => shotScene(item.label, source, shot, index));
    }),
  );
  const scenes = (await Promise.all(lists)).flatMap((list) => list ?? []);
  const [fault] = findings.errors;
  if (fault && findings.errors.length === footage.length) throw failureOf(fault);
  return scenes;
}

function spokenScenes(library: Library, label: string, source: Source, limits: PassageLimits): Scene[] {
  const { words = [], firstWord = 0 } = library.knownTranscript(source) ?? {};
  return passagesWithin(words, limits).flatMap(
    ({ first, last }) => speechScene(library, label, source, firstWord + first, firstWord + last) ?? [],
  );
}

/** Naming a file that was analysed before brings it back into the working set, so that its ids can be used. */
async function footageAt(library: Library, typed: readonly string[]): Promise<Footage[]> {
  const { project, workingSet } = library.shelves;
  const found = new Map<string, Footage>();
  for (const path of await Promise.all(typed.map((name) => library.locate(name)))) {
    const isWanted = (other: string): boolean => other === path || other.startsWith(path + sep);
    let matches = library.working().filter((footage) => isWanted(footage.path));
    if (matches.length === 0 && [...workingSet.running.keys()].some(isWanted)) continue;
    if (matches.length === 0 && !(await isFolder(path))) {
      const { fingerprint } = await library.open(path);
      matches = project.footage.at(path).filter((footage) => footage.fingerprint === fingerprint);
      for (const footage of [...library.working(), ...matches]) workingSet.add(footage);
    }
    if (matches.length === 0)
      throw new Failure(
        "not_analysed",
        `${path} has not been analysed as it is now. Call analyze_video on it first.`,
        { value: path },
      );
    for (const footage of matches) found.set(footage.label, footage);
  }
  return [...found.values()];
}
