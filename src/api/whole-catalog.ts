import { type Entry, entriesOf } from "../catalog/entries.ts";
import { BUDGET } from "../core/budget.ts";
import { Findings } from "../core/findings.ts";
import { failureOf, type Problem } from "../core/problem.ts";
import { type Task, unwatched } from "../core/task.ts";
import { type CatalogRequest, listScenes } from "./catalog.ts";
import { sceneKeyframes } from "./scenes.ts";
import type { Session } from "./session.ts";

/** Every scene, with its text in full. */
export interface WholeCatalog {
  scenes: Entry[];
  /** Files that have changed or gone, and are left out. */
  warnings: Problem[];
}

/** The catalog for a reader with no reply budget. */
export async function wholeCatalog(
  session: Session,
  request: Omit<CatalogRequest, "cursor"> = {},
  task: Task = unwatched(),
): Promise<WholeCatalog> {
  const library = session.library(task);
  const findings = new Findings();
  const scenes = entriesOf(library, await listScenes(library, request, findings));
  return { scenes, warnings: [...findings.errors, ...findings.warnings] };
}

/** Any number of keyframes, as JPEGs in base64 by scene id. A scene with only sound has none. */
export async function keyframesById(
  session: Session,
  ids: readonly string[],
  task: Task,
): Promise<{ keyframes: Map<string, string>; warnings: Problem[] }> {
  const keyframes = new Map<string, string>();
  const warnings: Problem[] = [];
  for (let first = 0; first < ids.length; first += BUDGET.images) {
    task.report(first / ids.length, "reading keyframes");
    const scene_ids = ids.slice(first, first + BUDGET.images);
    const shown = await sceneKeyframes(session, { scene_ids }, unwatched(task.signal));
    if ("code" in shown) throw failureOf(shown);
    for (const [index, { data }] of shown.images.entries()) keyframes.set(shown.scene_ids[index] ?? "", data);
    warnings.push(...(shown.warnings ?? []));
  }
  task.report(1);
  return { keyframes, warnings };
}
