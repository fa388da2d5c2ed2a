// Runs in a ModelWorker. FFmpeg writes straight to it, as passing every frame through the server would cost
// two more copies of each, and many collections of the server's large heap.
import type { Task } from "../../core/task.ts";
import { detect } from "../../models/faces/yunet.ts";
import type { Detector, DetectorFiles } from "../../models/objects/detection.ts";
import type { Watched } from "./examine.ts";
import { type ChunkToExamine, examinerWith } from "./examiner.ts";
import { whereChanged } from "./where-changed.ts";

export function searchChunk(
  {
    work,
    model,
    onlyChanges,
  }: { work: ChunkToExamine; model: DetectorFiles & { leastScore: number }; onlyChanges: boolean },
  task: Task,
): Promise<Watched> {
  const detector: Detector = (picture) => detect({ ...model, ...picture });
  return examinerWith(onlyChanges ? whereChanged(detector) : detector)(work, task);
}
