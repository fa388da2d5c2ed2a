import type { Size } from "../../core/geometry.ts";
import type { Settings } from "../../core/settings.ts";
import { type Task, together, unwatched } from "../../core/task.ts";
import { type Range, toFrames } from "../../core/time.ts";
import { rawFrames, type Tap } from "../../media/frames.ts";
import { Graph } from "../../media/graph.ts";
import { heavy } from "../../media/queues.ts";
import type { Detection, Detector } from "../../models/objects/detection.ts";
import type { Resources } from "../context.ts";
import type { Strip } from "../strip/strip.ts";
import { differenceBetween, isCut, thumbnailOf } from "./cuts.ts";

/** What to look for, and how closely. */
export interface Search {
  /** Names the model in cache keys. */
  model: string;
  open(settings: Settings, task: Task): Promise<Detector>;
  /** Of the pictures that the detector is shown. */
  size: Size;
  /** Frames from one look to the next. */
  interval: number;
}

export interface Look {
  frame: number;
  found: readonly Detection[];
}

/** What was seen in a range of a strip. */
export interface Watched extends Range {
  /** For each frame, how much it differs from the one before. */
  changes: readonly number[];
  looks: readonly Look[];
}

interface Glance {
  frame: number;
  pixels: Uint8Array;
  thumbnail: Float32Array;
}

const VERSION = 1;
const CHUNK_SECONDS = 4;
/** While no part of the picture has changed by more levels than this, the last look still holds. */
const STILL_LEVELS = 8;

/** A strip is watched in chunks of this many frames, so that a preview waits only for those near it. */
export function chunkFrames(strip: Strip): number {
  return toFrames(CHUNK_SECONDS, strip.rate);
}

/** The cells that `range` touches, of a grid that starts where `whole` does and is cut off where it ends. */
export function cellsAround(range: Range, whole: Range, length: number): Range[] {
  const cells: Range[] = [];
  for (let from = range.from - ((range.from - whole.from) % length); from < range.to; from += length) {
    cells.push({ from, to: Math.min(from + length, whole.to) });
  }
  return cells;
}

/** Runs a detector over chunks of the strip's own frames, once for each graph that makes them. */
export function watch(
  strip: Strip,
  chunks: readonly Range[],
  search: Search,
  resources: Resources,
): Promise<Watched[]> {
  const works = chunks.map(
    (chunk) => (signal: AbortSignal) => watchChunk(strip, chunk, search, resources, signal),
  );
  return together(resources.task.signal, works);
}

async function watchChunk(
  strip: Strip,
  chunk: Range,
  search: Search,
  { cache, settings }: Resources,
  signal: AbortSignal,
): Promise<Watched> {
  // The frame before shows whether the chunk begins with a cut.
  const read = { from: Math.max(0, chunk.from - 1), to: chunk.to };
  const makeTap = async (): Promise<Tap> => {
    const graph = new Graph();
    return { graph, pad: await strip.picture(graph, read, search.size), size: search.size };
  };
  const { graph, pad } = await makeTap();
  const key = ["watched", VERSION, search.model, search.interval, chunk.from, graph.finish(pad).identity];
  return cache.remember(key, unwatched(signal), async (shared) => {
    const detect = await search.open(settings, shared);
    const tap = await makeTap();
    return heavy(shared.signal, () =>
      cache.withScratch((folder) => {
        const frames = rawFrames(tap, "yuv420p", { folder, signal: shared.signal });
        return examine(frames, read.from, chunk, search, (pixels) =>
          detect({ size: tap.size, pixels }, shared),
        );
      }),
    );
  });
}

/** Looks at regular intervals, and at both ends of each shot so that no movement goes unseen. */
async function examine(
  frames: AsyncIterable<Uint8Array>,
  firstFrame: number,
  chunk: Range,
  { size, interval }: Search,
  detect: (pixels: Uint8Array) => Promise<Detection[]>,
): Promise<Watched> {
  const changes: number[] = [];
  const looks: Look[] = [];
  let searched: { thumbnail: Float32Array; found: Detection[] } | undefined;
  const lookAt = async ({ frame, pixels, thumbnail }: Glance): Promise<void> => {
    if (frame < chunk.from || frame === looks.at(-1)?.frame) return;
    if (!searched || differenceBetween(searched.thumbnail, thumbnail).most > STILL_LEVELS) {
      searched = { thumbnail, found: await detect(pixels) };
    }
    looks.push({ frame, found: searched.found });
  };
  let previous: Glance | undefined;
  for await (const pixels of frames) {
    const current = {
      frame: previous ? previous.frame + 1 : firstFrame,
      pixels,
      thumbnail: thumbnailOf({ size, pixels }),
    };
    const index = current.frame - chunk.from;
    if (index >= 0) changes.push(differenceBetween((previous ?? current).thumbnail, current.thumbnail).mean);
    const mayBeCut = isCut(changes, index);
    if (mayBeCut && previous) await lookAt(previous);
    if (mayBeCut || index % interval === 0) await lookAt(current);
    previous = current;
  }
  if (previous) await lookAt(previous);
  return { ...chunk, changes, looks };
}
