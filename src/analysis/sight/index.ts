import { divide, type Task, unwatched } from "../../core/task.ts";
import type { Source } from "../../media/source.ts";
import { embedPicture, installSightModel, SIGHT_MODEL_NAME } from "../../models/sight/index.ts";
import { PICTURE } from "../../models/sight/shapes.ts";
import type { Key } from "../../runtime/cache.ts";
import { HEAVY_CONCURRENCY } from "../../runtime/concurrency.ts";
import { mapLimited } from "../../runtime/map-limited.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { batchesOf, type FrameBatch, pixelsIn } from "../scattered-frames.ts";
import { findViews, type Shot } from "../shots/index.ts";
import type { View } from "../shots/views.ts";
import { type Look, lookOf } from "./look.ts";

/** What a source's picture is searched by. */
export interface Sight {
  readonly views: readonly View[];
  /** One for each frame that stands for a view. */
  readonly looks: readonly Look[];
}

const VERSION = 2;

export function shotLooksKey(source: Source, shots: readonly Shot[]): Key {
  return keyOf("shot looks", source, keyframesIn(shots));
}

export function sightKey(source: Source): Key {
  return keyOf("sight", source);
}

/** The look of each shot's keyframe. */
export function findShotLooks(
  runtime: Runtime,
  source: Source,
  shots: readonly Shot[],
  task: Task,
): Promise<Look[]> {
  return runtime.cache.remember(shotLooksKey(source, shots), task, (shared) =>
    lookAt(runtime, source, keyframesIn(shots), shared),
  );
}

/** What `findShotLooks` would return, if that takes no work. */
export function cachedShotLooks(
  { cache }: Runtime,
  source: Source,
  shots: readonly Shot[],
): Look[] | undefined {
  return cache.get(shotLooksKey(source, shots));
}

/** Looks at each view of a source. It also leaves the looks of the shots in the cache, for the same decoding. */
export function findSight(
  runtime: Runtime,
  source: Source,
  shots: readonly Shot[],
  task: Task,
): Promise<Sight> {
  return runtime.cache.remember(sightKey(source), task, async (shared) => {
    const part = divide(shared, [1, 9]);
    const views = await findViews(runtime, source, part(0));
    part(0).report(1);
    const [shown, viewed] = [new Set(keyframesIn(shots)), new Set(views.map(({ frame }) => frame))];
    const known = cachedShotLooks(runtime, source, shots);
    const wanted = [...new Set([...shown, ...viewed])].filter((frame) => !(known && shown.has(frame)));
    const made = await lookAt(
      runtime,
      source,
      wanted.sort((a, b) => a - b),
      part(1),
    );
    if (!known)
      runtime.cache.set(
        shotLooksKey(source, shots),
        made.filter(({ frame }) => shown.has(frame)),
      );
    return { views, looks: [...(known ?? []), ...made].filter(({ frame }) => viewed.has(frame)) };
  });
}

/** The frames must be in order. Each batch is cached, so work that was stopped goes on where it was. */
async function lookAt(
  runtime: Runtime,
  source: Source,
  frames: readonly number[],
  task: Task,
): Promise<Look[]> {
  const model = await installSightModel(runtime, task);
  // The model sees things in the smears of a rough picture.
  const batches = batchesOf(source, frames, PICTURE, { deblock: true });
  const partOf = divide(
    task,
    batches.map((batch) => batch.frames.length),
  );
  const lookAtBatch = async (batch: FrameBatch, { signal, report }: Task): Promise<Look[]> => {
    const looks: Look[] = [];
    for (const [frame, pixels] of await runtime.heavy(signal, () => pixelsIn(runtime, batch, signal))) {
      looks.push(lookOf(frame, await embedPicture(runtime, model, pixels, unwatched(signal))));
      report(looks.length / batch.frames.length, "Looking at the pictures");
    }
    return looks;
  };
  // The model takes one picture at a time, so batches that were decoded further ahead would only fill memory.
  const looks = await mapLimited(batches, HEAVY_CONCURRENCY, task.signal, (batch, signal, index) =>
    runtime.cache.remember(keyOf("looks", source, batch.frames), { ...partOf(index), signal }, (shared) =>
      lookAtBatch(batch, shared),
    ),
  );
  return looks.flat();
}

function keyframesIn(shots: readonly Shot[]): number[] {
  return shots.map(({ keyframe }) => keyframe);
}

function keyOf(name: string, { fingerprint, rate }: Source, frames: readonly number[] = []): Key {
  return [name, VERSION, SIGHT_MODEL_NAME, fingerprint, rate, frames];
}
