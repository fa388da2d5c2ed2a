import { mean, sum } from "../../core/numbers.ts";
import type { Task } from "../../core/task.ts";
import { type Interval, SAMPLE_RATE } from "../../core/time.ts";
import { PcmReader } from "../../media/pcm-reader.ts";
import { type Source, trackOf } from "../../media/source.ts";
import { bridged } from "../../models/speech/ticks.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { cepstraOf } from "./cepstra.ts";

const VERSION = 2;
/** More words add time, and no certainty. */
const MOST_WORDS = 12;
/** That of a sentence in noise. A word or two has less only because it has few sounds. */
const LEAST_SPREAD = 100;
/** Words that are too short to compare count as unlike. */
const UNMEASURABLE = 1;

/**
 * How differently the same words sound at two places in a source: about 0.4 from one person, and 0.6 or more
 * from two. Like sounds are compared with each other, which tells voices apart far better than their pitch does.
 */
export function voiceDistance(
  runtime: Runtime,
  source: Source,
  earlier: readonly Interval[],
  later: readonly Interval[],
  task: Task,
): Promise<number> {
  const takes = [earlier, later].map((words) => {
    const ranges = words.slice(0, MOST_WORDS).map(({ start, end }) => ({
      from: Math.round(start * SAMPLE_RATE),
      to: Math.round(end * SAMPLE_RATE),
    }));
    return bridged(ranges, 1);
  });
  return runtime.cache.remember(
    ["voice-distance", VERSION, trackOf(source), takes],
    task,
    async ({ signal }) => {
      const reader = new PcmReader(signal);
      const cepstra: number[][][] = [];
      try {
        for (const ranges of takes) {
          const sounds: Float32Array[] = [];
          for (const range of ranges) sounds.push(await reader.read(source, range));
          cepstra.push(cepstraOf(sounds));
        }
      } finally {
        await reader.close();
      }
      const [one = [], other = []] = cepstra;
      // Noise shrinks the distances within a take as much as those between two.
      const ratio =
        warpedDistance(one, other) / Math.max(mean([spreadOf(one), spreadOf(other)]), LEAST_SPREAD);
      return Number.isFinite(ratio) ? ratio : UNMEASURABLE;
    },
  );
}

/** The mean distance between the frames that dynamic time warping pairs. */
function warpedDistance(one: readonly number[][], other: readonly number[][]): number {
  let above = new Float64Array(other.length + 1).fill(Infinity, 1);
  for (const frame of one) {
    const row = new Float64Array(above.length).fill(Infinity);
    for (const [at, otherFrame] of other.entries()) {
      const cost = distance(frame, otherFrame);
      row[at + 1] = cost + Math.min((above[at] ?? 0) + cost, above[at + 1] ?? 0, row[at] ?? 0);
    }
    above = row;
  }
  return (above.at(-1) ?? 0) / (one.length + other.length);
}

/** The root mean square distance of some frames from their mean. */
function spreadOf(frames: readonly number[][]): number {
  const centre = (frames[0] ?? []).map((_, order) => mean(frames.map((frame) => frame[order] ?? 0)));
  return Math.sqrt(sum(frames.map((frame) => distance(frame, centre) ** 2)) / frames.length);
}

function distance(one: readonly number[], other: readonly number[]): number {
  let total = 0;
  for (let at = 0; at < one.length; at++) total += ((one[at] ?? 0) - (other[at] ?? 0)) ** 2;
  return Math.sqrt(total);
}
