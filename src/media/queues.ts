import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { onAbort } from "../core/task.ts";

export const CORES = availableParallelism();

export type Turn = <T>(signal: AbortSignal, work: () => Promise<T>) => Promise<T>;

/** Lets `concurrency` works run at once. An aborted one leaves the line at once, but not its turn. */
export function turns(concurrency: number): Turn {
  const queue = new PQueue({ concurrency });
  return async (signal, work) => {
    signal.throwIfAborted();
    const waiting = new AbortController();
    const release = onAbort(signal, () => waiting.abort(signal.reason));
    const begin = (): ReturnType<typeof work> => {
      release();
      return work();
    };
    return queue.add(begin, { signal: waiting.signal });
  };
}

/** Decoders and encoders use several threads each, so more than this only costs memory. */
export const HEAVY_WORKS = Math.min(CORES, Math.max(2, Math.ceil(CORES / 3)));

/** For work that keeps the processor busy for long. It must not wait for other heavy work. */
export const heavy: Turn = turns(HEAVY_WORKS);

/** For short work that somebody is waiting to see, such as a probe or one frame. */
export const light: Turn = turns(CORES + 1);
