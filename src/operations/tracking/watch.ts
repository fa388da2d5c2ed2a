import type { Strip } from "../../compose/strip.ts";
import type { Size } from "../../core/geometry.ts";
import { type Task, together, unwatched } from "../../core/task.ts";
import { type Range, toFrames } from "../../core/time.ts";
import { rawFrames, type Tap } from "../../media/frames.ts";
import { Graph } from "../../media/graph.ts";
import type { Detector } from "../../models/objects/detection.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Resources } from "../context.ts";
import { examine, framesFor, type Watched } from "./examine.ts";

/** What to look for, and how closely. */
export interface Search {
  /** Names the model in cache keys. */
  model: string;
  open(runtime: Runtime, task: Task): Promise<Detector>;
  /** Of the pictures that the detector is shown. */
  size: Size;
  /** Frames from one look to the next. */
  interval: number;
}

const VERSION = 2;
const CHUNK_SECONDS = 4;
/** Little comes and goes in less time than this. */
const STRIDE_SECONDS = 1 / 3;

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
  { runtime }: Resources,
  signal: AbortSignal,
): Promise<Watched> {
  const { cache, heavy } = runtime;
  const makeTap = async (): Promise<Tap> => {
    const graph = new Graph();
    return { graph, pad: await strip.picture(graph, framesFor(chunk), search.size), size: search.size };
  };
  const { graph, pad } = await makeTap();
  const key = ["watched", VERSION, search.model, search.interval, chunk.from, graph.finish(pad).identity];
  return cache.remember(key, unwatched(signal), async (shared) => {
    const detect = await search.open(runtime, shared);
    const tap = await makeTap();
    return heavy(shared.signal, () =>
      cache.withScratch((folder) => {
        const frames = rawFrames(tap, "yuv420p", { folder, signal: shared.signal });
        return examine(frames, chunk, {
          ...search,
          stride: toFrames(STRIDE_SECONDS, strip.rate),
          detect: (pixels) => detect({ size: tap.size, pixels }, shared),
        });
      }),
    );
  });
}
