import { secondsOf } from "../compose/strip.ts";
import { BUDGET } from "../core/budget.ts";
import { clamp } from "../core/numbers.ts";
import type { Problem } from "../core/problem.ts";
import { type Task, unwatched } from "../core/task.ts";
import { shownSeconds, toFrames, toSeconds } from "../core/time.ts";
import { inputEnd, positionIn } from "../core/time-map.ts";
import type { Lowered } from "../plan/lower.ts";
import { contactSheets, TILES_PER_SHEET, type Tile } from "../render/contact-sheet.ts";
import { type Clip, timelineFrames } from "../timeline/timeline.ts";
import { checkPlan, type PlanRequest, type Prediction, predict } from "./edit.ts";
import type { Illustrated } from "./scenes.ts";
import type { Session } from "./session.ts";

export interface Preview extends Illustrated {
  errors: Problem[];
  warnings: Problem[];
  output: Prediction | null;
  /** Of the frames that are shown. */
  times: number[];
}

const MOST_TILES = BUDGET.images * TILES_PER_SHEET;

/** Contact sheets of a plan as it will render, repairs included. */
export async function previewEdit(
  session: Session,
  { plan, times }: PlanRequest & { times?: readonly number[] | undefined },
  task: Task = unwatched(),
): Promise<Preview> {
  const { lowered, findings } = await checkPlan(session.library(task), plan);
  const { errors, warnings } = findings;
  if (!lowered) return { errors, warnings, output: null, times: [], images: [] };
  const { strip } = lowered;
  const limit = shownSeconds(strip.frames, strip.rate);
  const tileAt = (time: number): Tile => {
    if (time < 0 || time > limit) {
      findings.warn(
        "op_timestamp_out_of_range",
        `${time} s is outside the ${limit} s programme, so its nearest end is shown.`,
        { field: "times", value: time, limit },
      );
    }
    return { frame: clamp(toFrames(time, strip.rate), 0, strip.frames - 1), subject: undefined };
  };
  const tiles = times?.length ? times.map(tileAt) : await middles(lowered);
  const [shown, rest] = [tiles.slice(0, MOST_TILES), tiles.slice(MOST_TILES)];
  const timesOf = (list: Tile[]): number[] => list.map(({ frame }) => shownSeconds(frame, strip.rate));
  return {
    errors,
    warnings,
    output: predict(strip),
    times: timesOf(shown),
    images: await contactSheets(session.runtime, strip, shown, task.signal),
    note:
      rest.length > 0
        ? `${rest.length} more frames did not fit. To see the next, call again with times [${timesOf(rest.slice(0, MOST_TILES))}].`
        : undefined,
  };
}

/** The middle of each segment and overlay, in order. */
async function middles(lowered: Lowered): Promise<Tile[]> {
  const clips = lowered.timeline.tracks.flatMap((track) => track.clips);
  const tiles = clips.map(async (clip) => ({
    frame: await middleOf(clip, lowered),
    subject: clip.material.id,
  }));
  return (await Promise.all(tiles)).sort((a, b) => a.frame - b.frame);
}

/** Post-operations may have moved a clip in time; it is then found by what it shows. */
async function middleOf(clip: Clip, { timeline, strip, composer }: Lowered): Promise<number> {
  const frames = timelineFrames(timeline);
  const guess = Math.floor(((clip.start + clip.frames / 2) * strip.frames) / frames);
  if (Math.abs(secondsOf(strip) - toSeconds(frames, timeline.canvas.rate)) < toSeconds(1, strip.rate))
    return guess;
  const own = (await composer.material(clip.material)).strip;
  const passage = own.seen().find(({ to }) => to > own.frames / 2);
  const time = passage ? positionIn(passage, own.frames / 2) : 0;
  const places = strip
    .seen()
    .filter(
      (seen) =>
        seen.source.fingerprint === passage?.source.fingerprint && seen.at <= time && time <= inputEnd(seen),
    )
    .map(({ from, to, at, speed }) => Math.floor(speed ? from + (time - at) / speed : (from + to) / 2));
  const [nearest = guess] = places.sort((a, b) => Math.abs(a - guess) - Math.abs(b - guess));
  return Math.min(nearest, strip.frames - 1);
}
