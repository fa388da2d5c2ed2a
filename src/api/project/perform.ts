import { z } from "zod";
import { countWithin } from "../../core/budget.ts";
import { Findings } from "../../core/findings.ts";
import { readInput } from "../../core/input.ts";
import { LIMITS } from "../../core/limits.ts";
import { groupBy } from "../../core/memo.ts";
import { type Problem, problem } from "../../core/problem.ts";
import { type Task, unwatched } from "../../core/task.ts";
import { shownSeconds } from "../../core/time.ts";
import { applyBatch } from "../../timeline/batch.ts";
import { nextId, type StoredTimeline } from "../../timeline/stored.ts";
import { timelineFrames } from "../../timeline/timeline.ts";
import type { Session } from "../session.ts";
import {
  type CanvasEntry,
  type CaptionEntry,
  type ClipEntry,
  canvasEntry,
  captionEntry,
  clipEntry,
} from "./entries.ts";
import { MediaPool } from "./media-pool.ts";
import { PoolSupplies } from "./supplies.ts";

export interface BatchRequest {
  /** A list of commands, or its JSON text. */
  operations: unknown;
  expected_revision?: number | undefined;
}

export interface Accepted {
  ok: true;
  /** For a proposal: the revision that it was tried on. */
  revision: number;
  duration: number;
  canvas: CanvasEntry;
  /** Those that were added or changed. */
  clips: ClipEntry[];
  /** How many more were, if they are too many to list. */
  more_clips: number | undefined;
  captions: CaptionEntry[];
  /** The ids of clips and captions that are gone. */
  removed: string[];
  next_clip_id: string;
  warnings: Problem[];
}

export interface Rejected {
  ok: false;
  revision: number;
  /** Null if the batch as a whole is at fault. */
  failed_index: number | null;
  errors: Problem[];
}

/** A ripple may move a thousand clips, and inspect_timeline is there for whoever wants them all. */
const TOKENS_FOR_CLIPS = 2000;

const batch = z.array(z.unknown()).min(1).max(LIMITS.segments);

/** Applies all of a batch's commands, or none. */
export function performEdit(
  session: Session,
  request: BatchRequest,
  task: Task = unwatched(),
): Promise<Accepted | Rejected> {
  return runBatch(session, request, task, true);
}

/** What `performEdit` would do, with nothing changed. */
export function proposeEdit(
  session: Session,
  request: BatchRequest,
  task: Task = unwatched(),
): Promise<Accepted | Rejected> {
  return runBatch(session, request, task, false);
}

/** A batch of one `add_caption`. Every other field is one of text_overlay's. */
export function addCaption(
  session: Session,
  { text, start_time, duration, ...params }: { text: string; start_time: number; duration: number },
  task: Task = unwatched(),
): Promise<Accepted | Rejected> {
  return performEdit(
    session,
    { operations: [{ type: "add_caption", text, start_time, duration, params }] },
    task,
  );
}

/**
 * Commands may wait for files and transcripts, so they run with no lock held. If another change is committed
 * meanwhile, they run again on top of it.
 */
async function runBatch(
  session: Session,
  { operations, expected_revision }: BatchRequest,
  task: Task,
  commits: boolean,
): Promise<Accepted | Rejected> {
  const library = session.library(task);
  const { project } = library.shelves;
  const findings = new Findings();
  const commands = readInput(batch, operations, findings, { location: "operations" });
  for (;;) {
    const { revision, timeline: before } = project.history.current();
    if (!commands) return { ok: false, revision, failed_index: null, errors: findings.errors };
    if (revision !== (expected_revision ?? revision))
      return { ok: false, revision, failed_index: null, errors: [stale(expected_revision, revision)] };
    const pool = new MediaPool(library);
    const outcome = await applyBatch(before, commands, (warn) => new PoolSupplies(pool, warn));
    task.signal.throwIfAborted();
    if ("errors" in outcome)
      return { ok: false, revision, failed_index: outcome.failedIndex, errors: outcome.errors };
    const { timeline, applied, warnings } = outcome;
    const commit = (): boolean => {
      const isCommitted = project.history.commit(revision, timeline, summaryOf(applied));
      if (isCommitted) pool.saveAdopted();
      return isCommitted;
    };
    if (commits && !project.atomically(commit)) continue;
    return {
      ok: true,
      revision: commits ? revision + 1 : revision,
      ...difference(before, timeline),
      warnings,
    };
  }
}

function stale(value: number | undefined, revision: number): Problem {
  const message = `The timeline is at revision ${revision}, not ${value}: it has been changed since. Call inspect_timeline, then send the batch again.`;
  return problem("stale_revision", message, { field: "expected_revision", value, limit: revision });
}

/** Such as "add_clip ×3, trim". */
function summaryOf(names: readonly string[]): string {
  return [...groupBy(names, (name) => name)]
    .map(([name, { length }]) => (length > 1 ? `${name} ×${length}` : name))
    .join(", ");
}

/** Commands keep the very objects of whatever they leave alone. */
function difference(
  before: StoredTimeline,
  after: StoredTimeline,
): Omit<Accepted, "ok" | "revision" | "warnings"> {
  const partsOf = ({ tracks, captions }: StoredTimeline): { id: string }[] => [
    ...tracks.flatMap(({ clips }) => clips),
    ...captions,
  ];
  const { rate } = after.canvas;
  const old = new Set(partsOf(before));
  const kept = new Set(partsOf(after).map(({ id }) => id));
  const clips = after.tracks.flatMap((track, index) =>
    track.clips.filter((clip) => !old.has(clip)).map((clip) => clipEntry(clip, index + 1, rate)),
  );
  const listed = countWithin(clips, TOKENS_FOR_CLIPS);
  return {
    duration: shownSeconds(timelineFrames(after), rate),
    canvas: canvasEntry(after),
    clips: clips.slice(0, listed),
    more_clips: clips.length - listed || undefined,
    captions: after.captions.filter((caption) => !old.has(caption)).map(captionEntry),
    removed: [...old].map(({ id }) => id).filter((id) => !kept.has(id)),
    next_clip_id: nextId(after, "clip"),
  };
}
