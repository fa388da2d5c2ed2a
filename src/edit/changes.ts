import { countWithin } from "../core/budget.ts";
import { Findings } from "../core/findings.ts";
import { sameSize } from "../core/geometry.ts";
import type { Problem } from "../core/problem.ts";
import { shownSeconds } from "../core/time.ts";
import type { AppliedBatch } from "./batch.ts";
import type { Clip, Edit } from "./edit.ts";
import { clipsOf, nextId, tracksFrames } from "./edit.ts";
import type { CanvasEntry, CaptionEntry, ClipEntry, EffectEntry, MarkerEntry } from "./entries.ts";
import {
  canvasEntry,
  captionEntry,
  clipEntry,
  isBed,
  markerEntry,
  programmeEffectEntries,
} from "./entries.ts";
import { review } from "./review.ts";

/** What a batch made of an edit. */
export interface Changes {
  duration: number;
  canvas: CanvasEntry;
  /** Those that were added or changed. */
  clips: ClipEntry[];
  /** How many more were, if they are too many to list. */
  more_clips: number | undefined;
  captions: CaptionEntry[];
  markers?: MarkerEntry[];
  /** On the whole programme. */
  effects?: EffectEntry[];
  /** The ids of whatever is gone, and each transition that went unasked, as "transition into clip_002". */
  removed: string[];
  next_clip_id: string;
  warnings: Problem[];
}

/** A ripple may move a thousand clips, and inspect_timeline is there for whoever wants them all. */
const TOKENS_FOR_CLIPS = 2000;
const MOST_CLIPS = 80;

/** Compares the edits before and after a batch, and reviews the clips whose cuts are new. */
export async function describeChanges(before: Edit, batch: AppliedBatch): Promise<Changes> {
  const { edit, composer, lostTransitions } = batch;
  const old = new Map(partsOf(before).map((part) => [part.id, part]));
  const kept = new Set(partsOf(edit).map(({ id }) => id));
  const oldClips = new Map(clipsOf(before).map((placed) => [placed.clip.id, placed]));
  // An edit that comes from the history is equal in places, but never the same object.
  const isEqual = (a: unknown, b: unknown): boolean =>
    a === b || (batch.steps !== 0 && JSON.stringify(a) === JSON.stringify(b));
  const isNew = (part: { id: string }): boolean => !isEqual(part, old.get(part.id));

  const changed = clipsOf(edit).filter(
    ({ clip, track }) => !isBed(clip) && (isNew(clip) || track !== oldClips.get(clip.id)?.track),
  );
  const clips = await Promise.all(
    changed.slice(0, MOST_CLIPS).map(({ clip, track }) => clipEntry(clip, track, edit, composer)),
  );
  const listed = countWithin(clips, TOKENS_FOR_CLIPS);
  const markers = edit.markers.filter(isNew).map(markerEntry);
  const effects = edit.effects.filter(isNew).flatMap(programmeEffectEntries);

  const cutFields = ["content", "frames", "offset", "soundLead", "soundLag", "region", "fit"] as const;
  const isRecut = (clip: Clip): boolean =>
    isNew(clip) && cutFields.some((field) => !isEqual(clip[field], oldClips.get(clip.id)?.clip[field]));
  const findings = new Findings();
  await review(
    edit,
    composer,
    findings,
    (clip) => !sameSize(edit.canvas.size, before.canvas.size) || isRecut(clip),
  );
  return {
    duration: shownSeconds(tracksFrames(edit), edit.canvas.rate),
    canvas: canvasEntry(edit),
    clips: clips.slice(0, listed),
    more_clips: changed.length - listed || undefined,
    captions: edit.captions.filter(isNew).map(captionEntry),
    ...(markers.length > 0 && { markers }),
    ...(effects.length > 0 && { effects }),
    removed: [
      ...new Set([...old.keys(), ...batch.orphans].filter((id) => !kept.has(id))),
      ...lostTransitions.map((id) => `transition into ${id}`),
    ],
    next_clip_id: nextId(edit, "clip"),
    warnings: [...batch.warnings, ...findings.warnings],
  };
}

function partsOf(edit: Edit): { id: string }[] {
  return [...clipsOf(edit).map(({ clip }) => clip), ...edit.captions, ...edit.markers, ...edit.effects];
}
