import { type BigIntStats, statSync } from "node:fs";
import { Failure } from "../core/problem.ts";

// Results are cached by a source's content. One made from a file that changed meanwhile would be
// filed under the old content, so whatever reads a source checks it before handing anything on.

/** A file as it was when it was opened. */
export interface Stamped {
  path: string;
  stamp: string;
  /** The files that it draws, if it is an SVG. */
  linked?: Stamped[];
}

/** Our own option, which FFmpeg never sees. */
const GUARD = "-unchanged";

export function stampOf({ dev, ino, size, mtimeNs }: BigIntStats): string {
  return [dev, ino, size, mtimeNs].join();
}

export function confirmUnchanged({ path, stamp, linked = [] }: Stamped): void {
  linked.forEach(confirmUnchanged);
  const state = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (!state) {
    const message = `${path} was moved or deleted while it was being read. Put it back, or name its new place.`;
    throw new Failure("source_unreadable", message, { value: path });
  }
  if (stampOf(state) === stamp) return;
  const message = `${path} changed while it was being read. Once it is complete, call analyze_video on it.`;
  throw new Failure("source_changed", message, { value: path });
}

/** Arguments that make a run of FFmpeg fail if the file changes. */
export function guard({ path, stamp }: Stamped): string[] {
  return [GUARD, JSON.stringify({ path, stamp })];
}

/** Parts arguments into FFmpeg's own and the files that they guard. */
export function takeGuards(args: readonly string[]): { own: string[]; guarded: Stamped[] } {
  return {
    own: args.filter((arg, index) => arg !== GUARD && args[index - 1] !== GUARD),
    guarded: args.filter((_, index) => args[index - 1] === GUARD).map((text) => JSON.parse(text)),
  };
}
