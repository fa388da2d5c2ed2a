import type { Task } from "../../core/task.ts";
import type { Range } from "../../core/time.ts";
import { monoBlocks } from "../../media/pcm.ts";
import type { Source } from "../../media/source.ts";
import { SAMPLE_RATE, TICK_SAMPLES, TICKS_PER_SECOND } from "../../models/speech/ticks.ts";
import { openVoiceDetector } from "../../models/voice/index.ts";
import type { Runtime } from "../../runtime/runtime.ts";

/** How the detector is slid along a recording. */
export interface Windows {
  ticks: number;
  step: number;
  /** Default: every window is. */
  isWanted?(window: Range): boolean;
  /** Gets the `soloists` of each window's new ticks, which start at `from`. */
  onSoloists?(from: number, soloists: Uint8Array): void;
}

/** For each tick of a source, the mean probability of a voice over the windows that hold it. */
export async function voiceProbabilities(
  runtime: Runtime,
  source: Source,
  { ticks, step, isWanted = () => true, onSoloists }: Windows,
  task: Task,
): Promise<Float32Array> {
  const length = Math.ceil(source.duration * TICKS_PER_SECOND);
  const [totals, counts] = [new Float32Array(length), new Uint8Array(length)];
  if (!source.sound) return totals;
  const detect = await openVoiceDetector(runtime, task);

  // The latest window's samples lie at the end of this, and reach the tick `to`.
  const recent = new Float32Array(ticks * TICK_SAMPLES);
  let to = 0;
  const listen = async (freshTicks: number): Promise<void> => {
    const from = Math.max(to - ticks, 0);
    if (!isWanted({ from, to })) return;
    const heard = await detect(recent.slice((from - to) * TICK_SAMPLES), ticks, task);
    for (const [index, probability] of heard.probabilities.entries()) {
      totals[from + index] = (totals[from + index] ?? 0) + probability;
      counts[from + index] = (counts[from + index] ?? 0) + 1;
    }
    onSoloists?.(to - freshTicks, heard.soloists.subarray(to - from - freshTicks));
  };

  const format = { sampleRate: SAMPLE_RATE, samples: step * TICK_SAMPLES };
  for await (const block of monoBlocks(source, source.sound, format, task.signal)) {
    const fresh = block.subarray(0, block.length - (block.length % TICK_SAMPLES));
    recent.copyWithin(0, fresh.length).set(fresh, recent.length - fresh.length);
    to += fresh.length / TICK_SAMPLES;
    if (to >= ticks) await listen(fresh.length / TICK_SAMPLES);
    task.report(Math.min(to / length, 1), "Finding voices");
  }
  if (to > 0 && to < ticks) await listen(to);
  return totals.map((total, tick) => total / (counts[tick] || 1));
}
