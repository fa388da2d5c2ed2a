import { once } from "node:events";

const lastInLine = new Map<string, Promise<unknown>>();

/** Runs `work` once all earlier work with the same key has ended. An abort ends the wait at once. */
export async function inTurn<T>(key: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const earlier = lastInLine.get(key);
  const running = (async (): Promise<T> => {
    const waiting = new AbortController();
    if (!signal.aborted) await Promise.race([earlier, once(signal, "abort", { signal: waiting.signal })]);
    waiting.abort();
    signal.throwIfAborted();
    return work();
  })();
  lastInLine.set(
    key,
    Promise.allSettled([earlier, running]).then(() => {}),
  );
  return running;
}
