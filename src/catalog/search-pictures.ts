import { type Sight, sightKey } from "../analysis/sight/index.ts";
import { LEAST_SCORE, type PictureIndex, pictureIndexOf, sightingsIn } from "../analysis/sight/match.ts";
import { bestScoresOf, cutoffOf, descriptionOf, meanScoresOf } from "../analysis/sight/score.ts";
import { firstIndex } from "../core/numbers.ts";
import { Failure } from "../core/problem.ts";
import { divide, inOrder, pacer, type Task, unwatched } from "../core/task.ts";
import { holds, shownSeconds } from "../core/time.ts";
import { isStill } from "../media/source.ts";
import { embedDescription, hasSightModel, installSightModel } from "../models/sight/index.ts";
import type { Analysed } from "../project/assets.ts";
import { namesGroup } from "../project/groups.ts";
import type { Project } from "../project/project.ts";
import { CORES } from "../runtime/concurrency.ts";
import { isOfQueue } from "../runtime/procedure.ts";
import { shotScene } from "./scenes.ts";
import type { Moment, Query } from "./search-index.ts";
import type { SearchScope } from "./search-scope.ts";
import { runStage } from "./stages/run.ts";
import { sightStage } from "./stages/sight.ts";

export interface PictureMatches {
  matches: Moment[];
  /** How many files' pictures were searched. */
  searched: number;
}

export const NO_PICTURES: PictureMatches = { matches: [], searched: 0 };

/** What scores this far below the best match shows something else that is only a little like it. */
const FURTHEST_BEHIND = 0.05;

/** By the fingerprints of the files that were last searched. */
const indexes = new WeakMap<Project, Map<string, PictureIndex>>();

/** The stretches that show what a query describes, best first. It indexes the files that it has not seen before. */
export async function searchPictures(
  scope: SearchScope,
  { text, limit }: Query,
  task: Task,
): Promise<PictureMatches> {
  const { runtime, media } = scope.context;
  // A group's cameras are analysed by themselves.
  const assets = scope.assets.filter(({ kind, path }) => kind !== "audio" && !namesGroup(path));
  if (assets.length === 0) return NO_PICTURES;
  const part = divide(task, [hasSightModel(runtime.settings) ? 0 : 1, 1]);
  const model = await installSightModel(runtime, part(0));
  const [indexed, description] = await Promise.all([
    indexAll(scope, assets, part(1)),
    embedDescription(runtime, model, text, unwatched(task.signal)).then(descriptionOf),
  ]);

  const rough = await inOrder(indexed, task, ({ asset, index }) => ({
    asset,
    index,
    means: meanScoresOf(index.regions, description),
  }));
  const cutoff = cutoffOf(rough.map(({ means }) => means));
  const scored = await inOrder(rough, task, ({ asset, index, means }) => {
    const scores = bestScoresOf(index.regions, description, means, cutoff);
    return { asset, index, scores, best: scores.reduce((a, b) => Math.max(a, b), 0) };
  });
  const candidates = scored.filter(({ best }) => best >= LEAST_SCORE).sort((a, b) => b.best - a.best);
  const files = await scope.firstOpen(candidates, limit);
  const found = await inOrder(files, task, ({ asset, source, index, scores }) => {
    const shots = media.shotsOf(source);
    return sightingsIn(index, scores, shots, limit).flatMap(({ score, look, ...range }) => {
      const at = firstIndex(shots, ({ to }) => to > range.from);
      const scene = shots[at] && shotScene(asset.label, source, shots[at], at);
      if (!scene) return [];
      const { from, to } = isStill(source) ? scene : range;
      // The frame that was looked at may be an earlier one that shows the same.
      const frame = holds(range, look.frame) ? look.frame : (from + to) >> 1;
      const moment: Moment = {
        kind: "seen",
        scene_id: scene.id,
        source: source.path,
        start: shownSeconds(from, source.rate),
        end: shownSeconds(to, source.rate),
        time: shownSeconds(frame, source.rate),
        text: look.tags.join(", "),
      };
      return { score, moment };
    });
  });
  const least = (files[0]?.best ?? 0) - FURTHEST_BEHIND;
  const ranked = found
    .flat()
    .filter(({ score }) => score >= least)
    .sort((a, b) => b.score - a.score);
  return { matches: ranked.slice(0, limit).map(({ moment }) => moment), searched: indexed.length };
}

/** A file that cannot be indexed is reported and left out. */
async function indexAll(
  scope: SearchScope,
  assets: readonly Analysed[],
  task: Task,
): Promise<{ asset: Analysed; index: PictureIndex }[]> {
  const { runtime, project, media } = scope.context;
  const known = new Map(indexes.get(project));
  const lacking = assets.filter(({ fingerprint }) => !known.has(fingerprint));
  const part = divide(
    lacking.length > 1 ? { ...task, priority: "library" } : task,
    lacking.map(({ duration }) => duration + 1),
  );
  const pace = pacer(task.signal);
  await runtime.map(lacking, CORES, task.signal, async (asset, signal, at) => {
    await pace();
    const source = await scope.open(asset);
    if (!source) return;
    const input = { source, shots: media.shotsOf(source), hints: {} };
    const sight =
      runtime.cache.get<Sight>(sightKey(source)) ??
      (await runStage(runtime, sightStage, input, { ...part(at), signal }).catch((error: unknown) => {
        if (!(error instanceof Failure) || isOfQueue(error)) throw error;
        scope.findings.errors.push({ ...error.problem, field: sightStage.name, location: source.path });
      }));
    if (sight) known.set(asset.fingerprint, pictureIndexOf(sight));
    part(at).report(1);
  });
  const indexed = assets.flatMap((asset) => {
    const index = known.get(asset.fingerprint);
    return index ? { asset, index } : [];
  });
  indexes.set(project, new Map(indexed.map(({ asset, index }) => [asset.fingerprint, index])));
  return indexed;
}
