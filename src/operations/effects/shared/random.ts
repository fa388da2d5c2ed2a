import { digest } from "../../../core/digest.ts";
import type { Range } from "../../../core/time.ts";

/** An expression for the frame's number in `window`, in a filter that is given the frames `range`. */
export function frameIn(window: Range, range: Range): string {
  return `(n+${range.from - window.from})`;
}

/** A 31-bit number that looks random, and is the same for the same key. */
export function scrambled(...key: unknown[]): number {
  return Number.parseInt(digest(key).slice(0, 8), 16) >>> 1;
}

/**
 * An expression from -1 to 1 that jumps about as `frame` changes, differently for each key.
 * FFmpeg's own `random` keeps state, so it would depend on where a render starts.
 */
export function jitter(frame: string, ...key: unknown[]): string {
  const pace = 1 + scrambled(...key) / 2 ** 31;
  // The low digits of a sine are as good as random.
  return `(mod(sin((${frame}+1)*${pace})*1e6,2)-1)`;
}
