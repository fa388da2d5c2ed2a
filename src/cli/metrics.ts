import { groupBy } from "../core/memo.ts";
import { mean, roundTo, sum } from "../core/numbers.ts";
import { shownSeconds } from "../core/time.ts";
import { tracksFrames } from "../edit/edit.ts";
import { storedEdit } from "../edit/stored.ts";
import { CallLog } from "../project/call-log.ts";
import { isUnfinished } from "../project/job-store.ts";
import type { Session } from "../project/session.ts";

export interface ToolMetrics {
  tool: string;
  calls: number;
  mean_ms: number;
  /** From 0 to 1. */
  error_rate: number;
}

export interface Metrics {
  /** Over the calls that the log still holds, the most used first. */
  tools: ToolMetrics[];
  timeline_tracks: number;
  timeline_clips: number;
  timeline_seconds: number;
  /** Jobs that are queued or running, in any server that has the project open. */
  queue_depth: number;
}

export function projectMetrics({ project }: Session): Metrics {
  const byTool = groupBy(new CallLog(project).calls(), ({ tool }) => tool);
  const tools = [...byTool].map(([tool, calls]) => ({
    tool,
    calls: calls.length,
    mean_ms: roundTo(mean(calls.map(({ duration_ms }) => duration_ms)), 1),
    error_rate: roundTo(calls.filter(({ outcome }) => outcome === "error").length / calls.length, 3),
  }));
  const { edit } = storedEdit(project);
  return {
    tools: tools.sort((a, b) => b.calls - a.calls),
    timeline_tracks: edit.tracks.length,
    timeline_clips: sum(edit.tracks.map(({ clips }) => clips.length)),
    timeline_seconds: shownSeconds(tracksFrames(edit), edit.canvas.rate),
    queue_depth: project.jobs.recent(Number.MAX_SAFE_INTEGER).filter(isUnfinished).length,
  };
}
