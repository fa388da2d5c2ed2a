import { areaOf } from "../../core/geometry.ts";
import { firstIndex } from "../../core/numbers.ts";
import { type Range, toFrames } from "../../core/time.ts";
import { rawFrames } from "../../media/frames.ts";
import { Graph } from "../../media/graph.ts";
import { pictureOf, type Source } from "../../media/source.ts";
import type { Cache } from "../cache.ts";
import { FRAME, type Sample, sampleOf } from "./sample.ts";

/** Below this many pixels, going back for skipped frames costs more than skipping them saves. */
const LEAST_AREA_TO_SKIM = 500_000;
/** No encoder puts more frames in a row that no other frame refers to. */
const MOST_SKIPPED = 16;
/** Starting FFmpeg costs as much as decoding about this many frames. */
const FRAMES_PER_START = 20;

/** Reads a source as samples. A frame that repeats the one before it gives none. */
export class Decoder {
  readonly #cache: Cache;
  readonly #source: Source;
  readonly #signal: AbortSignal;
  /** Whether `skim` leaves frames out. */
  readonly #skips: boolean;

  constructor(cache: Cache, source: Source, signal: AbortSignal) {
    const { codec, size, interlaced } = pictureOf(source);
    // Other containers leave some frames' times to be guessed by counting, which skipping would upset.
    const timed = ["mov", "matroska", "mpegts"].includes(source.container);
    this.#skips =
      timed && ["h264", "hevc"].includes(codec) && !interlaced && areaOf(size) >= LEAST_AREA_TO_SKIM;
    this.#cache = cache;
    this.#source = source;
    this.#signal = signal;
  }

  /** The whole source, where it pays without the frames that no other frame refers to. */
  skim(onSample: (sample: Sample) => Promise<void>): Promise<void> {
    const options = this.#skips ? ["-skip_frame", "noref"] : [];
    return this.#read({ from: 0, to: this.#source.frames }, options, onSample);
  }

  /** What `skim` left out between each pair of samples, `from` and `to` being their frames, in order. */
  async fill(gaps: readonly Range[]): Promise<Sample[]> {
    if (!this.#skips) return [];
    const runs: Range[] = [];
    for (const gap of gaps.filter(({ from, to }) => to - from > 1)) {
      const from = Math.max(gap.from, gap.to - MOST_SKIPPED - 1);
      const last = runs.at(-1);
      const continues = last && this.#keyframeBefore(from) <= last.to + FRAMES_PER_START;
      if (continues) runs.pop();
      runs.push({ from: continues ? last.from : from, to: gap.to + 1 });
    }
    const samples: Sample[] = [];
    for (const run of runs) {
      await this.#read(run, [], async (sample) => {
        const isMissing =
          sample.frame > run.from && gaps.some(({ from, to }) => sample.frame > from && sample.frame < to);
        if (isMissing) samples.push(sample);
      });
    }
    return samples;
  }

  #keyframeBefore(frame: number): number {
    const { keyframeTimes } = pictureOf(this.#source);
    const frameAt = (time = 0): number => toFrames(time, this.#source.rate);
    return frameAt(keyframeTimes[firstIndex(keyframeTimes, (time) => frameAt(time) > frame) - 1]);
  }

  #read(range: Range, options: string[], onSample: (sample: Sample) => Promise<void>): Promise<void> {
    const graph = new Graph();
    const rough = { decoder: ["-skip_loop_filter", "all", ...options], scaler: "neighbor" };
    const tap = { graph, pad: graph.read(this.#source, range, { size: FRAME, rough }), size: FRAME };
    return this.#cache.withScratch(async (folder) => {
      let frame = range.from;
      let previous: Buffer | undefined;
      for await (const pixels of rawFrames(tap, "yuv420p", { folder, signal: this.#signal })) {
        if (!previous?.equals(pixels)) await onSample(sampleOf(frame, pixels));
        previous = pixels;
        frame++;
      }
    });
  }
}
