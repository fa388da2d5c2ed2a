import { keyframeJpeg } from "../analysis/keyframe.ts";
import { wordsOf } from "../catalog/entries.ts";
import type { Library } from "../catalog/library.ts";
import { findScene, type Scene, unknownScenes } from "../catalog/scenes.ts";
import { BUDGET, type Image } from "../core/budget.ts";
import { Findings } from "../core/findings.ts";
import type { Problem } from "../core/problem.ts";
import { textOf } from "../core/speech.ts";
import { type Task, unwatched } from "../core/task.ts";
import type { Session } from "./session.ts";

/** What a reply shows besides its JSON. */
export interface Illustrated {
  images: Image[];
  note?: string | undefined;
}

/** Keyframes for scene ids, or an `unknown_scene_ids` problem. */
export async function sceneKeyframes(
  session: Session,
  { scene_ids }: { scene_ids: readonly string[] },
  task: Task = unwatched(),
): Promise<Problem | (Illustrated & { scene_ids: string[]; warnings?: Problem[] })> {
  const library = session.library(task);
  const scenes = await scenesNamed(library, scene_ids);
  if (!Array.isArray(scenes)) return scenes;
  const findings = new Findings();
  const { ids, ...shown } = await showKeyframes(library, scenes, BUDGET.images, findings);
  return { scene_ids: ids, ...(findings.errors.length > 0 && { warnings: findings.errors }), ...shown };
}

/** The whole transcript of each scene, by id, or an `unknown_scene_ids` problem. */
export async function sceneTranscripts(
  session: Session,
  { scene_ids }: { scene_ids: readonly string[] },
  task: Task = unwatched(),
): Promise<Problem | Record<string, string>> {
  const library = session.library(task);
  const scenes = await scenesNamed(library, scene_ids);
  if (!Array.isArray(scenes)) return scenes;
  for (const { source } of scenes) if (source.sound) await library.transcriptOf(source);
  return Object.fromEntries(scenes.map((scene) => [scene.id, textOf(wordsOf(library, scene)?.words ?? [])]));
}

async function scenesNamed(library: Library, ids: readonly string[]): Promise<Scene[] | Problem> {
  const distinct = [...new Set(ids)];
  const scenes = await Promise.all(distinct.map((id) => findScene(library, id)));
  const unknown = distinct.filter((_, index) => !scenes[index]);
  return unknown.length > 0
    ? unknownScenes(library, unknown).problem
    : scenes.filter((scene) => scene !== undefined);
}

export async function showKeyframes(
  library: Library,
  scenes: readonly Scene[],
  count: number,
  findings: Findings,
): Promise<Illustrated & { ids: string[] }> {
  const visible = scenes.filter(({ source }) => source.picture);
  const made = visible.slice(0, count).map(({ id, source, shot, words, from, to }) =>
    findings.attempt({ location: id }, async () => {
      const jpeg = await keyframeJpeg(
        library.shelves.runtime,
        source,
        words ? (from + to) >> 1 : shot.keyframe,
        library.task.signal,
      );
      return { id, image: { label: `scene ${id}:`, data: jpeg.toString("base64") } };
    }),
  );
  const shown = (await Promise.all(made)).filter((keyframe) => keyframe !== undefined);
  const rest = visible.slice(count).map(({ id }) => id);
  const note =
    rest.length > 0
      ? `Keyframes omitted for ${rest.length} scenes (call scene_keyframes, ${BUDGET.images} ids at a time): ${rest.join(", ")}`
      : undefined;
  return { ids: shown.map(({ id }) => id), images: shown.map(({ image }) => image), note };
}
