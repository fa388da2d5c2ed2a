import type { Task } from "../../core/task.ts";
import type { Range } from "../../core/time.ts";
import { rawFrames } from "../../media/frames.ts";
import { Graph } from "../../media/graph.ts";
import { heavy } from "../../media/queues.ts";
import type { Source } from "../../media/source.ts";
import type { Key } from "../cache.ts";
import { type Flaw, flawsOf, type Signature, signatureOf } from "../quality.ts";
import type { Workshop } from "../workshop.ts";
import { distance, FRAME, type Sample, sampleOf } from "./sample.ts";

export interface Shot extends Range {
  /** A sharp, representative frame. */
  readonly keyframe: number;
  readonly flaws: readonly Flaw[];
  /** Of the keyframe. */
  readonly signature: Signature;
}

const SHOTS_VERSION = 1;

export function shotsKey(source: Source): Key {
  return ["shots", SHOTS_VERSION, source.fingerprint];
}

/** The shots of a source, which tile its frames. A still is one shot. */
export function findShots({ cache }: Workshop, source: Source, task: Task): Promise<Shot[]> {
  return cache.remember(shotsKey(source), task, (shared) =>
    heavy(shared.signal, () => cache.withScratch((folder) => detect(source, folder, shared))),
  );
}

async function detect(source: Source, folder: string, task: Task): Promise<Shot[]> {
  const graph = new Graph();
  const rough = { decoder: ["-skip_loop_filter", "all"], scaler: "neighbor" };
  const pad = graph.read(source, { from: 0, to: source.frames }, { size: FRAME, rough });
  const shots: Shot[] = [];
  const worth = (sample: Sample): number => sample.sharpness * sample.contrast;
  let [frame, from, usual] = [0, 0, 0];
  let previous: Sample | undefined;
  let best: Sample | undefined;
  const close = (to: number): void => {
    if (best)
      shots.push({ from, to, keyframe: best.frame, flaws: flawsOf(best), signature: signatureOf(best) });
    [from, best] = [to, undefined];
  };
  for await (const pixels of rawFrames({ graph, pad, size: FRAME }, "yuv420p", {
    folder,
    signal: task.signal,
  })) {
    const sample = sampleOf(frame++, pixels);
    const change = previous ? distance(previous, sample) : 0;
    if (change > 15 && change > 3 * usual && sample.frame - from > 5) close(sample.frame);
    if (!best || worth(sample) > worth(best)) best = sample;
    [previous, usual] = [sample, change];
    task.report(frame / source.frames, "finding shots");
  }
  close(source.frames);
  return shots;
}
