import type { Task } from "../../core/task.ts";
import type { Range } from "../../core/time.ts";
import { type RawRun, readRaw } from "../../media/frames.ts";
import type { Detector } from "../../models/objects/detection.ts";
import { type Examination, examine, type Watched } from "./examine.ts";

/** A chunk's frames, which are still to be read, and how closely to look at them. */
export interface ChunkToExamine extends Omit<Examination, "detect"> {
  reading: RawRun;
  chunk: Range;
}

export type Examiner = (work: ChunkToExamine, task: Task) => Promise<Watched>;

/** Reads the frames in this process, and shows them to a detector. */
export function examinerWith(detector: Detector): Examiner {
  return ({ reading, chunk, ...pace }, task) =>
    examine(readRaw(reading, task.signal), chunk, {
      ...pace,
      detect: (pixels) => detector({ size: pace.size, pixels }, task),
    });
}
