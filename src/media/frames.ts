import { areaOf, type Size } from "../core/geometry.ts";
import { Failure } from "../core/problem.ts";
import { toRgb } from "./filter.ts";
import type { Graph, Pad } from "./graph.ts";
import { readBlocks } from "./run.ts";

/** A stream in a graph, and the size of its frames. */
export interface Tap {
  graph: Graph;
  pad: Pad;
  size: Size;
}

/** `yuv420p` is the working format as it is: limited range, with colour planes of half the size, rounded up. */
export type RawFormat = "rgb24" | "yuv420p";

/** A run of FFmpeg that writes raw frames. It is plain data, so another process on this machine can start it. */
export interface RawRun {
  args: readonly string[];
  folder: string;
  /** Of each frame. */
  bytes: number;
}

/** FFmpeg runs at most this far ahead of its reader. */
const QUEUED = { frames: 300, bytes: 2 ** 24 };

/** Runs a graph in `folder`, a scratch folder, and yields its frames as raw bytes. */
export async function* rawFrames(
  tap: Tap,
  format: RawFormat,
  options: { folder: string; signal: AbortSignal },
): AsyncGenerator<Buffer<ArrayBuffer>> {
  yield* readRaw(await prepareRaw(tap, format, options.folder), options.signal);
}

/** Writes a graph's files into a scratch folder. */
export async function prepareRaw(
  { graph, pad, size }: Tap,
  format: RawFormat,
  folder: string,
): Promise<RawRun> {
  const bytes = frameBytes(size, format);
  const program = graph.finish(format === "rgb24" ? graph.chain(pad, ...toRgb(format)) : pad);
  return { args: [...(await program.prepare(folder)), ...rawOutput(size, format)], folder, bytes };
}

export function frameBytes(size: Size, format: RawFormat): number {
  const colourSamples = Math.ceil(size.width / 2) * Math.ceil(size.height / 2);
  return format === "rgb24" ? areaOf(size) * 3 : areaOf(size) + 2 * colourSamples;
}

/**
 * FFmpeg's options for writing raw frames. A pipe holds only one or two, so FFmpeg would rest whenever
 * their reader computes. Its `fifo` muxer queues them instead, and drops none.
 */
export function rawOutput(size: Size, format: RawFormat): string[] {
  const queue = [
    "-f",
    "fifo",
    "-queue_size",
    String(Math.min(QUEUED.frames, Math.ceil(QUEUED.bytes / frameBytes(size, format)))),
  ];
  return ["-c:v", "rawvideo", "-pix_fmt", format, ...queue, "-fifo_format", "rawvideo"];
}

export async function* readRaw(
  { args, folder, bytes }: RawRun,
  signal: AbortSignal,
): AsyncGenerator<Buffer<ArrayBuffer>> {
  for await (const frame of readBlocks(args, bytes, { signal, cwd: folder })) {
    if (frame.length < bytes) throw new Failure("ffmpeg_failed", "FFmpeg wrote a frame of the wrong size.");
    yield frame;
  }
}
