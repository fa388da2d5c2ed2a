import { inOrder, pacer, type Task } from "../../core/task.ts";
import { fpsOf, type Interval, type Range, toFrames, toInterval } from "../../core/time.ts";
import { keyframesOf, type Source, unreadable } from "../../media/source.ts";
import type { Key } from "../../runtime/cache.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { type Flaw, flawsOf, type Signature } from "../quality.ts";
import { bestSecondsOf } from "./best-seconds.ts";
import { bestOf, momentsIn } from "./moments.ts";
import { scan } from "./scan.ts";
import { shotsBetween } from "./transition.ts";
import { type View, viewsOf } from "./views.ts";

export interface Shot extends Range {
  /** A sharp, representative frame. */
  readonly keyframe: number;
  readonly flaws: readonly Flaw[];
  /** Of the keyframe. */
  readonly signature: Signature;
  /** A long shot's best few seconds. */
  readonly best?: Interval;
}

const SHOTS_VERSION = 12;
const SHORTEST_SECONDS = 0.1;

export function shotsKey(source: Source): Key {
  return ["shots", SHOTS_VERSION, source.fingerprint];
}

/** The shots of a source, which tile its frames. A still is one shot. */
export async function findShots(runtime: Runtime, source: Source, task: Task): Promise<Shot[]> {
  return (await shotsWithViews(runtime, source, task)).map(({ shot }) => shot);
}

/** The views of all of a source's shots, in order. They come from the same pass as the shots. */
export async function findViews(runtime: Runtime, source: Source, task: Task): Promise<View[]> {
  return (await shotsWithViews(runtime, source, task)).flatMap(({ views }) => views);
}

function shotsWithViews(
  { cache, heavy }: Runtime,
  source: Source,
  task: Task,
): Promise<{ shot: Shot; views: View[] }[]> {
  return cache.remember(shotsKey(source), task, async (shared) => {
    const { transitions, moments } = await heavy(shared.signal, () =>
      cache.withScratch((folder) => scan(source, folder, shared)),
    );
    const [fps, keyframes, pace] = [fpsOf(source.rate), keyframesOf(source), pacer(shared.signal)];
    const shortest = Math.max(1, toFrames(SHORTEST_SECONDS, source.rate));
    return inOrder(
      shotsBetween(transitions, source.frames, shortest),
      shared,
      async ({ from, to, clear }) => {
        // A shot may be nothing but black and a slow fade.
        const range = momentsIn(moments, clear).every(({ blank }) => blank) ? { from, to } : clear;
        const own = momentsIn(moments, range);
        const typical = bestOf(own);
        if (!typical) throw unreadable(source.path, "is damaged: none of its frames decodes. Copy it again.");
        const best = bestSecondsOf(range, own, fps);
        const shot: Shot = {
          from,
          to,
          keyframe: Math.max(typical.frame, range.from),
          flaws: flawsOf(own),
          signature: typical.signature,
          ...(best && { best: toInterval(best, source.rate) }),
        };
        return {
          shot,
          views: await viewsOf({ ...range, keyframe: shot.keyframe }, own, { fps, keyframes, pace }),
        };
      },
    );
  });
}
