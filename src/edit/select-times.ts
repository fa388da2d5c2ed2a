import type { Scene } from "../catalog/scenes.ts";
import { STILL_SECONDS } from "../catalog/scenes.ts";
import type { Findings } from "../core/findings.ts";
import { roundTo } from "../core/numbers.ts";
import { Failure } from "../core/problem.ts";
import type { Range, Rate } from "../core/time.ts";
import { shownSeconds, toFrames, toSeconds } from "../core/time.ts";
import type { Source } from "../media/source.ts";
import { isStill } from "../media/source.ts";

/** An end this little past the source's is the length that players show, which counts codec padding. */
const END_TOLERANCE_SECONDS = 0.1;

/** Seconds on a source's clock. */
export interface Times {
  start?: number | undefined;
  end?: number | undefined;
  duration?: number | undefined;
}

/** The frames that some times name, in a source or a colour card. What is left out is the scene's, or the source's. */
export function rangeOf(
  { start, end, duration }: Times,
  source: Source | undefined,
  rate: Rate,
  scene: Scene | undefined,
  location: string,
  findings: Findings,
): Range {
  const still = !source || isStill(source);
  const last = still ? Infinity : source.frames;
  const limit = shownSeconds(last, rate);
  const opening = start ?? toSeconds(scene?.from ?? 0, rate);
  if (
    end !== undefined &&
    duration !== undefined &&
    Math.abs(opening + duration - end) > toSeconds(1, rate)
  ) {
    throw new Failure("segment_range", `end (${end}) and duration (${duration}) disagree. Give only one.`, {
      field: "duration",
      value: duration,
    });
  }
  if (end !== undefined && end < 0) {
    throw new Failure("segment_negative", `end (${end}) is negative. Times count from the source's start.`, {
      field: "end",
      value: end,
      limit: 0,
    });
  }
  const from = Math.max(0, toFrames(opening, rate));
  const usualEnd = still ? from + toFrames(STILL_SECONDS, rate) : (scene?.to ?? last);
  const to =
    end !== undefined
      ? toFrames(end, rate)
      : duration !== undefined
        ? from + toFrames(duration, rate)
        : usualEnd;
  if (from >= last) {
    throw new Failure(
      "segment_range",
      `start (${start}) is at or past the source's end, ${limit} s. Start earlier.`,
      { field: "start", value: start, limit },
    );
  }
  if (to <= from) throw emptyRange({ start: opening, end, duration }, scene);
  if (opening < 0) {
    const change = { location, field: "start", old: start, new: 0, limit: 0 };
    findings.repair("segment_negative", `start (${start}) is negative. Use 0 or more.`, change);
  }
  if (to > last + Math.max(1, toFrames(END_TOLERANCE_SECONDS, rate))) {
    const change =
      end === undefined
        ? { field: "duration", old: duration, new: shownSeconds(last - from, rate) }
        : { field: "end", old: end, new: limit };
    const message = `The segment ends at ${shownSeconds(to, rate)} s, but the source lasts ${limit} s. Make ${change.field} at most ${change.new}.`;
    findings.repair("segment_end_exceeds_source", message, { location, limit, ...change });
  }
  return { from, to: Math.min(to, last) };
}

function sceneText({ id, source, from, to }: Scene): string {
  return `${id} runs from ${shownSeconds(from, source.rate)} to ${shownSeconds(to, source.rate)} s, and times are on the source's clock, not the scene's.`;
}

export function missesScene(range: Range, scene: Scene, field: string): Failure {
  const [start, end] = [range.from, range.to].map((frame) => shownSeconds(frame, scene.source.rate));
  return new Failure("segment_range", `${start} to ${end} s misses the scene. ${sceneText(scene)}`, {
    field,
    value: start,
  });
}

function emptyRange({ start, end, duration }: Times & { start: number }, scene: Scene | undefined): Failure {
  const field = end !== undefined ? "end" : duration !== undefined ? "duration" : "start";
  if (duration !== undefined || (end !== undefined && end > start)) {
    return new Failure("degenerate_duration", "The segment is shorter than one frame. Make it longer.", {
      field,
      value: end ?? duration,
    });
  }
  const message = `The segment does not end after it starts. ${scene ? sceneText(scene) : "Make end greater than start."}`;
  return new Failure("segment_range", message, { field, value: end ?? start, limit: roundTo(start, 3) });
}
