import { areaOf } from "../../core/geometry.ts";
import { firstIndex } from "../../core/numbers.ts";
import { type Range, toFrames } from "../../core/time.ts";
import { rawFrames } from "../../media/frames.ts";
import { Graph } from "../../media/graph.ts";
import type { Reading } from "../../media/input-chain.ts";
import { pictureOf, type Source } from "../../media/source.ts";
import { canThin, thinnedFrames } from "../../media/thinned.ts";
import { FRAME, type Sample, sampleOf } from "./sample.ts";
import { thin } from "./thin.ts";

/** Below this many pixels, going back for skipped frames costs more than skipping them saves. */
const LEAST_AREA_TO_SKIM = 500_000;
/** Starting FFmpeg costs as much as decoding about this many frames. */
const FRAMES_PER_START = 30;

/** Reads a source as samples, running FFmpeg in `folder`. A frame that repeats the one before it gives none. */
export class Decoder {
  readonly #source: Source;
  readonly #run: { folder: string; signal: AbortSignal };
  /** Whether `skim` leaves frames out. */
  readonly #skips: boolean;

  constructor(source: Source, folder: string, signal: AbortSignal) {
    const { codec, size, interlaced } = pictureOf(source);
    // Other containers leave some frames' times to be guessed by counting, which skipping would upset.
    const timed = ["mov", "matroska", "mpegts"].includes(source.container);
    this.#skips =
      timed && ["h264", "hevc"].includes(codec) && !interlaced && areaOf(size) >= LEAST_AREA_TO_SKIM;
    this.#source = source;
    this.#run = { folder, signal };
  }

  /** The whole source, from as few of its frames as pays. */
  skim(): AsyncGenerator<Sample> {
    if (this.#skips && canThin(this.#source)) {
      return samplesOf(thinnedFrames(this.#source, reading(), thin, this.#run.signal), 0);
    }
    return this.#read({ from: 0, to: this.#source.frames }, this.#skips ? ["-skip_frame", "noref"] : []);
  }

  /** What `skim` left out between each pair of samples, `from` and `to` being their frames, in order. */
  async fill(gaps: readonly Range[]): Promise<Sample[]> {
    if (!this.#skips) return [];
    const runs: Range[] = [];
    for (const gap of gaps.filter(({ from, to }) => to - from > 1)) {
      // Keyframes are never skipped, so until the last of them the picture really was held.
      const keyframe = this.#keyframeBefore(gap.to - 1);
      const last = runs.at(-1);
      const joined = last && keyframe <= last.to + FRAMES_PER_START ? runs.pop() : undefined;
      runs.push({ from: joined?.from ?? Math.max(gap.from, keyframe), to: gap.to });
    }
    const samples: Sample[] = [];
    for (const run of runs) {
      for await (const sample of this.#read(run, [])) {
        const { frame } = sample;
        if (frame > run.from && gaps.some(({ from, to }) => frame > from && frame < to)) samples.push(sample);
      }
    }
    return samples;
  }

  #keyframeBefore(frame: number): number {
    const { keyframeTimes } = pictureOf(this.#source);
    const frameAt = (time = 0): number => toFrames(time, this.#source.rate);
    return frameAt(keyframeTimes[firstIndex(keyframeTimes, (time) => frameAt(time) > frame) - 1]);
  }

  #read(range: Range, options: readonly string[]): AsyncGenerator<Sample> {
    const graph = new Graph();
    const pad = graph.read(this.#source, range, reading(options));
    return samplesOf(rawFrames({ graph, pad, size: FRAME }, "yuv420p", this.#run), range.from);
  }
}

function reading(options: readonly string[] = []): Reading {
  return { size: FRAME, rough: { decoder: ["-skip_loop_filter", "all", ...options], scaler: "neighbor" } };
}

async function* samplesOf(frames: AsyncIterable<Buffer>, first: number): AsyncGenerator<Sample> {
  let frame = first;
  let previous: Buffer | undefined;
  for await (const pixels of frames) {
    if (!previous?.equals(pixels)) yield sampleOf(frame, pixels);
    previous = pixels;
    frame++;
  }
}
