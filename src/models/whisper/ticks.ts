import type { Range } from "../../core/time.ts";
import { TICKS_PER_SECOND } from "./config.ts";

export function toTicks(seconds: number): number {
  return Math.round(seconds * TICKS_PER_SECOND);
}

/** The runs of ticks inside `range` that pass a test. */
export function runsOf(range: Range, passes: (tick: number) => boolean): Range[] {
  const runs: Range[] = [];
  for (let tick = range.from; tick < range.to; tick++) {
    const from = tick;
    while (tick < range.to && passes(tick)) tick++;
    if (tick > from) runs.push({ from, to: tick });
  }
  return runs;
}
