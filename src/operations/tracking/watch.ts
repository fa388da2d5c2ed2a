import { type Strip, wholeOf } from "../../compose/strip.ts";
import type { Size } from "../../core/geometry.ts";
import { type Task, together, unwatched } from "../../core/task.ts";
import { type Range, toFrames } from "../../core/time.ts";
import { prepareRaw, type Tap } from "../../media/frames.ts";
import { Graph } from "../../media/graph.ts";
import type { Detector } from "../../models/objects/detection.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Resources } from "../context.ts";
import { shotsIn } from "./cuts.ts";
import { framesFor, type Watched } from "./examine.ts";
import { type Examiner, examinerWith } from "./examiner.ts";

export type Looker = Pick<Resources, "runtime" | "task">;

/** What to look for, and how closely. */
export interface Search {
  /** Names the model in cache keys. */
  model: string;
  open(runtime: Runtime, task: Task): Promise<Detector>;
  /** Of the pictures that the detector is shown. */
  size: Size;
  /** Frames from one look to the next. */
  interval: number;
  /** The most frames between two looks that agree. Default: a third of a second's. */
  stride?: number;
  readsLips?: boolean;
}

/** A search that reads its frames by itself. */
export interface OwnSearch extends Omit<Search, "open"> {
  open(runtime: Runtime, task: Task): Promise<Examiner>;
}

/** What was seen in a range, and the shots that tile it. */
export interface Survey extends Watched {
  shots: readonly Range[];
}

const VERSION = 3;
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
  resources: Looker,
): Promise<Watched[]> {
  const open: OwnSearch["open"] = async (runtime, task) => examinerWith(await search.open(runtime, task));
  const works = chunks.map(
    (chunk) => (signal: AbortSignal) => watchChunk(strip, chunk, { ...search, open }, resources, signal),
  );
  return together(resources.task.signal, works);
}

/** Watches a range, which must begin and end between the strip's chunks. */
export async function survey(strip: Strip, range: Range, search: Search, resources: Looker): Promise<Survey> {
  const chunks = await watch(
    strip,
    cellsAround(range, wholeOf(strip), chunkFrames(strip)),
    search,
    resources,
  );
  return surveyOf(range, chunks);
}

/** Joins the chunks that tile a range. */
export function surveyOf(range: Range, chunks: readonly Watched[]): Survey {
  const changes = chunks.flatMap((chunk) => chunk.changes);
  return {
    from: range.from,
    to: range.to,
    changes,
    looks: chunks.flatMap((chunk) => chunk.looks),
    mouths: chunks.flatMap((chunk) => chunk.mouths),
    shots: shotsIn(range, changes),
  };
}

export async function watchChunk(
  strip: Strip,
  chunk: Range,
  search: OwnSearch,
  { runtime }: Looker,
  signal: AbortSignal,
): Promise<Watched> {
  const { cache, heavy } = runtime;
  const makeTap = async (): Promise<Tap> => {
    const graph = Graph.forDetector();
    return { graph, pad: await strip.picture(graph, framesFor(chunk), search.size), size: search.size };
  };
  const { graph, pad } = await makeTap();
  const { model, interval, stride = toFrames(STRIDE_SECONDS, strip.rate), readsLips = false } = search;
  const key = [
    "watched",
    VERSION,
    model,
    interval,
    stride,
    readsLips,
    chunk.from,
    graph.finish(pad).identity,
  ];
  return cache.remember(key, unwatched(signal), async (shared) => {
    const examiner = await search.open(runtime, shared);
    const tap = await makeTap();
    return heavy(shared.signal, () =>
      cache.withScratch(async (folder) => {
        const reading = await prepareRaw(tap, "yuv420p", folder);
        return examiner({ reading, chunk, size: tap.size, interval, stride, readsLips }, shared);
      }),
    );
  });
}
