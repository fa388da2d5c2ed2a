import { findBeats } from "../analysis/beats/index.ts";
import type { Library } from "../catalog/library.ts";
import { gridFit } from "../compose/place.ts";
import { sum } from "../core/numbers.ts";
import {
  framesIn,
  lengthOf,
  type Rate,
  shift,
  shownSeconds,
  toFrames,
  toSeconds,
  without,
} from "../core/time.ts";
import { isStill } from "../media/source.ts";
import type { Composer } from "../render/compose/composer.ts";
import type { Material, Music } from "../timeline/timeline.ts";
import { originOf } from "../timeline/timeline.ts";
import type { Resolved } from "./arrange.ts";
import type { Segment } from "./schema.ts";

interface Setting {
  music: Music;
  rate: Rate;
  library: Library;
  composer: Composer;
}

/** No segment is shortened below this to reach a beat. */
const SHORTEST_SECONDS = 0.25;
/** A beat further than this from a cut has nothing to do with it. */
const FURTHEST_SECONDS = 1.1;

/**
 * Moves each cut, or the middle of each transition, onto the nearest beat that the segment before it can
 * reach: by ending earlier, or later if its shot goes on. Cuts stay near where the plan put them.
 */
export async function syncCuts(
  segments: readonly Resolved<Segment>[],
  setting: Setting,
): Promise<Resolved<Segment>[]> {
  const { rate, composer } = setting;
  const lengths = segments.map(({ material, strip }) => gridFit(originOf(material), strip, rate).frames);
  const beats = await beatFrames(setting, sum(lengths));
  if (beats.length === 0) {
    composer.findings.warn("no_beats", "The music has no steady beat, so the cuts stay where they are.", {
      location: "music_bed",
      field: "sync_cuts",
    });
    return [...segments];
  }
  const overlapAt = (index: number): number =>
    index > 0 ? toFrames(segments[index]?.part.transition_in?.duration ?? 0, rate) : 0;
  const synced: Resolved<Segment>[] = [];
  let [start, plannedStart] = [0, 0];
  for (const [index, segment] of segments.entries()) {
    const [length, overlap] = [lengths[index] ?? 0, overlapAt(index + 1)];
    const toCut = length - Math.floor(overlap / 2);
    const shortest = Math.max(
      Math.min(length, toFrames(SHORTEST_SECONDS, rate)),
      overlap + 1,
      overlapAt(index) + 1,
    );
    const longest = length + toFrames(spareSeconds(segment, setting.library), rate);
    // A cut by words stays in the quiet where it was put.
    const movable = index < segments.length - 1 && !segment.part.words;
    const reach = toFrames(FURTHEST_SECONDS, rate);
    const near = framesIn(beats, shift({ from: -reach, to: reach + 1 }, plannedStart + toCut));
    const [frames = length] = (movable ? near : [])
      .sort((a, b) => Math.abs(a - plannedStart - toCut) - Math.abs(b - plannedStart - toCut))
      .map((beat) => beat - start - toCut + length)
      .filter((candidate) => candidate >= shortest && candidate <= longest);
    if (movable && !beats.includes(start + toCut + frames - length)) {
      composer.findings.warn(
        "cut_off_beat",
        "No beat is within reach of this segment's end. Make it longer or shorter.",
        { location: segment.material.id },
      );
    }
    synced.push(frames === length ? segment : await lasting(segment, frames, length, setting));
    start += frames - overlap;
    plannedStart += length - overlap;
  }
  return synced;
}

async function beatFrames({ music, rate, library }: Setting, frames: number): Promise<number[]> {
  const { beats } = await findBeats(library.shelves.runtime, music.source, library.task);
  const { duration } = music.source;
  const rounds = music.loop ? Math.ceil(toSeconds(frames, rate) / duration) + 1 : 1;
  return Array.from({ length: rounds }).flatMap((_, round) =>
    beats.map((beat) => toFrames(round * duration + beat, rate)),
  );
}

/** Seconds of its source that one second of a segment plays. */
function paceOf({ material: { source, range, removed }, strip }: Resolved<Segment>): number {
  return (
    toSeconds(sum(without(range, removed).map(lengthOf)), source.rate) / toSeconds(strip.frames, strip.rate)
  );
}

/** How much longer a segment could last without running into another shot. */
function spareSeconds(segment: Resolved<Segment>, library: Library): number {
  const { source, range } = segment.material;
  if (isStill(source)) return FURTHEST_SECONDS * 4;
  const end = library.shotsOf(source).find(({ to }) => to >= range.to)?.to ?? source.frames;
  return toSeconds(end - range.to, source.rate) / paceOf(segment);
}

async function lasting(
  segment: Resolved<Segment>,
  frames: number,
  length: number,
  { rate, composer }: Setting,
): Promise<Resolved<Segment>> {
  const { source, range, id } = segment.material;
  const change = toFrames(toSeconds(frames - length, rate) * paceOf(segment), source.rate);
  const to = Math.min(
    Math.max(range.from + 1, range.to + change),
    isStill(source) ? Infinity : source.frames,
  );
  const moved: Material = { ...segment.material, range: { from: range.from, to } };
  // A window that the new end cuts short is no fault of the plan's, so it is clamped without a word.
  const { operations } = await composer.silent().material(moved);
  const material = { ...moved, operations };
  const [old, end] = [range.to, to].map((frame) => shownSeconds(frame, source.rate));
  composer.findings.note({ location: id, field: "end", old, new: end, code: "cut_synced" });
  return { ...segment, material, strip: (await composer.material(material)).strip, frames };
}
