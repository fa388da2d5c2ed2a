import { clipRange } from "../../compose/placement.ts";
import { countWithin } from "../../core/budget.ts";
import { Findings } from "../../core/findings.ts";
import { roundTo } from "../../core/numbers.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import { type Task, unwatched } from "../../core/task.ts";
import { type Range, shownSeconds, without } from "../../core/time.ts";
import { Refusal } from "../../timeline/commands/command.ts";
import { nextId, type StoredClip, type StoredTimeline } from "../../timeline/stored.ts";
import { shownSpan } from "../../timeline/takes.ts";
import { timelineFrames } from "../../timeline/timeline.ts";
import { type Prediction, predict } from "../edit.ts";
import type { Session } from "../session.ts";
import {
  type CanvasEntry,
  type CaptionEntry,
  type ClipEntry,
  canvasEntry,
  captionEntry,
  clipEntry,
  type EffectEntry,
  effectEntry,
} from "./entries.ts";
import { MediaPool } from "./media-pool.ts";
import { PoolSupplies } from "./supplies.ts";

export interface TimelineView {
  revision: number;
  duration: number;
  canvas: CanvasEntry;
  clip_count: number;
  /** This page's, in order of time. */
  clips: ClipEntry[];
  captions: CaptionEntry[];
  /** Where no track has a picture, so that the screen is black. */
  gaps: { start: number; end: number }[];
  /** On the whole programme. */
  effects: EffectEntry[];
  /** What those effects make of the tracks, if there are any. */
  output: Prediction | undefined;
  music: object | undefined;
  next_clip_id: string;
  /** Null on the last page. */
  next_cursor: number | null;
  /** Assets that are missing or have changed, each with its clips. */
  warnings: Problem[];
}

const PAGE_TOKENS = 11_000;
const MOST_CLIPS_NAMED = 20;

/** A page of the timeline: its clips, captions and gaps in order of time, from item `cursor`. */
export async function inspectTimeline(
  session: Session,
  { cursor = 0 }: { cursor?: number | undefined } = {},
  task: Task = unwatched(),
): Promise<TimelineView> {
  const pool = new MediaPool(session.library(task));
  const { project } = pool.library.shelves;
  const { revision, timeline } = project.history.current();
  const { canvas, tracks, programme, music } = timeline;
  const sounds = new Set(project.assets.all().flatMap(({ id, kind }) => (kind === "audio" ? id : [])));
  const clips = tracks.flatMap((track, index) =>
    track.clips.map((clip) => ({ clip, entry: clipEntry(clip, index + 1, canvas.rate) })),
  );
  const pictures = clips
    .filter(({ clip }) => !sounds.has(clip.take.asset))
    .map(({ clip }) => clipRange(clip));
  const gapOf = ({ from, to }: Range): TimelineView["gaps"][number] => ({
    start: shownSeconds(from, canvas.rate),
    end: shownSeconds(to, canvas.rate),
  });
  const items = [
    ...clips.map(({ clip, entry }) => ({ time: entry.start_time, clip, entry })),
    ...timeline.captions.map((caption) => ({ time: caption.start, caption: captionEntry(caption) })),
    ...without({ from: 0, to: timelineFrames(timeline) }, pictures)
      .map(gapOf)
      .map((gap) => ({ time: gap.start, gap })),
  ].sort((a, b) => a.time - b.time);
  const rest = items.slice(cursor);
  const page = rest.slice(
    0,
    countWithin(
      rest.map((item) => ("entry" in item ? item.entry : item)),
      PAGE_TOKENS,
    ),
  );

  const findings = new Findings();
  await pool.check(timeline, findings);
  const supplies = new PoolSupplies(pool);
  const shown = page.flatMap((item) =>
    "clip" in item ? withSourceTimes(item.entry, item.clip, timeline, supplies) : [],
  );
  const finished = programme.length > 0 ? await pool.programme(timeline, new Findings()) : undefined;
  return {
    revision,
    duration: shownSeconds(timelineFrames(timeline), canvas.rate),
    canvas: canvasEntry(timeline),
    clip_count: clips.length,
    clips: await Promise.all(shown),
    captions: page.flatMap((item) => ("caption" in item ? item.caption : [])),
    gaps: page.flatMap((item) => ("gap" in item ? item.gap : [])),
    effects: programme.map(effectEntry),
    output: finished && predict(finished.strip),
    music: music && {
      ...{ asset_id: music.asset, volume: music.gain, loop: music.loop },
      ...{ fade_in: music.fadeIn, fade_out: music.fadeOut, duck: music.duck },
    },
    next_clip_id: nextId(timeline, "clip"),
    next_cursor: page.length < rest.length ? cursor + page.length : null,
    warnings: findings.errors.map((fault) => {
      const users = clips
        .filter(({ entry }) => entry.asset_id === fault.location)
        .map(({ entry }) => entry.id);
      return { ...fault, detail: { clips: users.slice(0, MOST_CLIPS_NAMED), clip_count: users.length } };
    }),
  };
}

async function withSourceTimes(
  entry: ClipEntry,
  clip: StoredClip,
  { canvas: { rate } }: StoredTimeline,
  supplies: PoolSupplies,
): Promise<ClipEntry> {
  try {
    const span = shownSpan(clip, await supplies.measure(clip.take, rate), rate);
    return span
      ? { ...entry, source_start: roundTo(span.start, 3), source_end: roundTo(span.end, 3) }
      : entry;
  } catch (error) {
    // A clip whose file is gone must still be listed.
    if (error instanceof Failure || error instanceof Refusal) return entry;
    throw error;
  }
}
