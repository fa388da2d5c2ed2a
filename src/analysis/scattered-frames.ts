import type { Size } from "../core/geometry.ts";
import { Failure } from "../core/problem.ts";
import { evenParts } from "../core/time.ts";
import { filter, restamp } from "../media/filter.ts";
import { rawFrames, type Tap } from "../media/frames.ts";
import { Graph } from "../media/graph.ts";
import { gopAt, hasClosedGops, isIndexed, keyframesOf, type Source } from "../media/source.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** Frames that one FFmpeg gives, in order. */
export interface FrameBatch extends Tap {
  frames: number[];
}

/** Frames that one decoder gives. */
interface Run {
  frames: number[];
  /** Whether it need decode nothing but keyframes. */
  isSparse: boolean;
}

/** This bounds a batch's memory. */
const DECODERS_PER_BATCH = 8;
/** And this its time, so that batches can share the cores. */
const FRAMES_PER_RUN = 16;
/** Opening a source again costs as much as decoding this many of its keyframes, or of any frames. */
const WORTH_OPENING = 6;
/** A decoder that skips to keyframes reads on by two or three, so fewer are quicker read one by one. */
const SHORTEST_SPARSE_RUN = 3;

/**
 * Shares frames, which are in order, among batches that decode little else. Unless `deblock` is set, the pictures
 * are rough, and more so the further they are from a keyframe.
 */
export function batchesOf(
  source: Source,
  frames: readonly number[],
  size: Size,
  { threads = 1, deblock = false }: { threads?: number; deblock?: boolean } = {},
): FrameBatch[] {
  const runs = runsOf(source, frames);
  return evenParts({ from: 0, to: runs.length }, Math.ceil(runs.length / DECODERS_PER_BATCH)).map(
    ({ from, to }) => {
      const graph = new Graph();
      const own = runs.slice(from, to);
      const pads = own.map(({ frames: only, isSparse }) => {
        const decoder = [
          "-threads",
          String(threads),
          ...(deblock ? [] : ["-skip_loop_filter", "all"]),
          ...(isSparse ? ["-skip_frame", "nokey"] : []),
        ];
        const range = { from: only[0] ?? 0, to: (only.at(-1) ?? 0) + 1 };
        return graph.alongside().read(source, range, { size, rough: { decoder, scaler: "bilinear" }, only });
      });
      const pad = graph.chain(pads, filter("concat", { n: pads.length }), ...restamp(source.rate));
      return { graph, pad, size, frames: own.flatMap((run) => run.frames) };
    },
  );
}

/** The RGB pixels of a batch's frames, by their numbers. */
export function pixelsIn(
  { cache }: Runtime,
  batch: FrameBatch,
  signal: AbortSignal,
): Promise<Map<number, Buffer>> {
  return cache.withScratch(async (folder) => {
    const pictures = new Map<number, Buffer>();
    for await (const pixels of rawFrames(batch, "rgb24", { folder, signal }))
      pictures.set(batch.frames[pictures.size] ?? -1, pixels);
    if (pictures.size === batch.frames.length) return pictures;
    throw new Failure("source_unreadable", "Some frames do not decode. The file is damaged there.");
  });
}

function runsOf(source: Source, frames: readonly number[]): Run[] {
  const keyframes = keyframesOf(source);

  const startOf = (frame: number): number => keyframes[gopAt(keyframes, frame)] ?? 0;
  const isSparse =
    isIndexed(source) && hasClosedGops(source) && frames.every((frame) => startOf(frame) === frame);
  const gapBetween = (last: number, next: number): number =>
    isSparse ? gopAt(keyframes, next) - gopAt(keyframes, last) : startOf(next) - last;
  const runs: number[][] = [];
  for (const frame of frames) {
    const run = runs.at(-1);
    if (run && run.length < FRAMES_PER_RUN && gapBetween(run.at(-1) ?? 0, frame) <= WORTH_OPENING)
      run.push(frame);
    else runs.push([frame]);
  }
  return runs.flatMap((run) =>
    isSparse && run.length < SHORTEST_SPARSE_RUN
      ? run.map((frame) => ({ frames: [frame], isSparse: false }))
      : { frames: run, isSparse },
  );
}
