import type { Canvas } from "../compose/placement.ts";
import type { Size } from "../core/geometry.ts";
import { sameSize } from "../core/geometry.ts";
import { memo } from "../core/memo.ts";
import { firstIndex } from "../core/numbers.ts";
import { Failure, Refusal } from "../core/problem.ts";
import type { Range, Rate } from "../core/time.ts";
import { fpsOf, sameRate, toSeconds } from "../core/time.ts";
import { operationNamed } from "../operations/registry.ts";
import { atRate } from "./canvas.ts";
import type { Composed, Composer } from "./composer.ts";
import {
  type Clip,
  type Content,
  type Edit,
  EMPTY_TRACK,
  endOf,
  type IdKind,
  nextId,
  type Track,
  type TrackId,
} from "./edit.ts";

/** A clip, with its track and its neighbours there. */
export interface Found {
  readonly clip: Clip;
  readonly track: TrackId;
  readonly previous: Clip | undefined;
  readonly next: Clip | undefined;
}

/** A move of whatever starts at or after frame `from`, on one track or on all but the music. */
export interface Ripple {
  readonly from: number;
  readonly by: number;
  readonly allTracks: boolean;
}

/** A clip's start is kept beside it, so that a ripple changes numbers and copies nothing. */
interface Entry {
  start: number;
  clip: Clip;
  readonly track: TrackId;
}

type DraftTrack = Omit<Track, "clips"> & { entries: Entry[] };

/**
 * An edit while it is being changed. Commands change it in place, so that each costs the same in a large edit as
 * in a small one. Its clips may overlap until the batch ends.
 */
export class Draft {
  readonly composer: Composer;
  /** All but the tracks. */
  rest: Omit<Edit, "tracks" | "music">;
  /** Goes up whenever a clip or the canvas changes. */
  version = 0;
  /** The ids of the clips that were put, and of the first that each ripple moved, until a batch clears them. */
  readonly written = new Set<string>();
  readonly shifted = new Set<string>();
  /** The ids of the clips that have lost the transition into them. */
  readonly lostTransitions = new Set<string>();
  /** Those of all tracks, in order, in seconds. */
  readonly ripples: { from: number; by: number }[] = [];
  readonly #tracks = new Map<TrackId, DraftTrack>();
  readonly #entries = new Map<string, Entry>();
  /** The ids of the clips that have been split off each. */
  readonly #splits = new Map<string, string[]>();
  readonly #parents = new Map<string, string>();

  constructor({ tracks, music, ...rest }: Edit, composer: Composer) {
    this.composer = composer;
    this.rest = rest;
    const own = (id: TrackId, { clips, ...settings }: Track): void => {
      const entries = clips.map((clip) => ({ start: clip.start, clip, track: id }));
      for (const entry of entries) this.#entries.set(entry.clip.id, entry);
      this.#tracks.set(id, { ...settings, entries });
    };
    for (const [index, track] of tracks.entries()) own(index + 1, track);
    own("music", music);
  }

  get canvas(): Canvas {
    return this.rest.canvas;
  }

  get rate(): Rate {
    return this.rest.canvas.rate;
  }

  /** From the lowest up, without the music track. */
  get trackNumbers(): number[] {
    return Array.from({ length: this.#tracks.size - 1 }, (_, index) => index + 1);
  }

  /** The length of the composed tracks. */
  get frames(): number {
    return Math.max(0, ...this.trackNumbers.map((track) => endOf(this.lastOn(track))));
  }

  toEdit(): Edit {
    const trackOf = (id: TrackId): Track => {
      const { entries, ...settings } = this.#track(id);
      return { ...settings, clips: entries.map(clipOf) };
    };
    return { ...this.rest, tracks: this.trackNumbers.map(trackOf), music: trackOf("music") };
  }

  update(changes: Partial<Draft["rest"]>): void {
    this.rest = { ...this.rest, ...changes };
  }

  issue(kind: IdKind): string {
    const id = nextId(this.rest, kind);
    this.update({ issued: { ...this.rest.issued, [kind]: this.rest.issued[kind] + 1 } });
    return id;
  }

  /** A content on the canvas. It fails if a transform does, but a broken effect must still be removable. */
  async measure(content: Content): Promise<Composed> {
    const composed = await this.composer.compose(content, this.canvas);
    const faults = composed.steps
      .filter(({ spec }) => operationNamed(spec.op)?.kind !== "effect")
      .flatMap(({ findings }) => findings.errors);
    if (faults.length > 0) throw new Refusal(faults);
    return composed;
  }

  /** Sets the canvas's size or rate. Every clip keeps its times, to the nearest new frame. */
  setCanvas({
    size = this.canvas.size,
    rate = this.rate,
  }: {
    size?: Size | undefined;
    rate?: Rate | undefined;
  }): void {
    if (sameSize(size, this.canvas.size) && sameRate(rate, this.rate)) return;
    const ratio = fpsOf(rate) / fpsOf(this.rate);
    this.update({ canvas: { size, rate } });
    this.version++;
    for (const entry of ratio === 1 ? [] : this.#entries.values()) {
      entry.clip = checkLength(atRate(clipOf(entry), ratio));
      entry.start = entry.clip.start;
    }
  }

  setTrack(id: TrackId, { volume, muted }: Partial<Omit<Track, "clips">>): void {
    const track = this.#track(id);
    this.#tracks.set(id, { ...track, volume: volume ?? track.volume, muted: muted ?? track.muted });
  }

  has(id: string): boolean {
    return this.#entries.has(id);
  }

  find(id: string): Found {
    const entry = this.#entry(id);
    const { entries } = this.#track(entry.track);
    const index = indexOf(entries, entry);
    const [previous, next] = [entries[index - 1], entries[index + 1]].map((other) => other && clipOf(other));
    return { clip: clipOf(entry), track: entry.track, previous, next };
  }

  clipsOn(track: TrackId): Clip[] {
    return this.#tracks.get(track)?.entries.map(clipOf) ?? [];
  }

  lastOn(track: TrackId): Clip | undefined {
    const entry = this.#tracks.get(track)?.entries.at(-1);
    return entry && clipOf(entry);
  }

  /** The clips of a track that have a frame in `range`. */
  clipsIn(track: TrackId, { from, to }: Range): Clip[] {
    const entries = this.#tracks.get(track)?.entries ?? [];
    const first = firstIndex(entries, ({ start, clip }) => start + clip.frames > from);
    return entries
      .slice(
        first,
        firstIndex(entries, ({ start }) => start >= to),
      )
      .map(clipOf);
  }

  /** What is left of a clip: itself, and whatever has been split off it. */
  partsOf(id: string): Clip[] {
    const ids = [id];
    for (const parent of ids) ids.push(...(this.#splits.get(parent) ?? []));
    return ids.flatMap((part) => this.#entries.get(part) ?? []).map(clipOf);
  }

  /** A clip's id, and those of the clips that it was split off, in this draft. */
  lineageOf(id: string): string[] {
    const parent = this.#parents.get(id);
    return [id, ...(parent ? this.lineageOf(parent) : [])];
  }

  /** Puts a clip on a track, in place of any with its id. By default, the track is that one's. */
  put(clip: Clip, track: TrackId = this.#entry(clip.id).track): void {
    checkLength(clip);
    if (this.has(clip.id)) this.remove(clip.id);
    const entry = { start: clip.start, clip, track };
    const { entries } = this.#track(track);
    entries.splice(
      firstIndex(entries, ({ start }) => start > clip.start),
      0,
      entry,
    );
    this.#entries.set(clip.id, entry);
    this.written.add(clip.id);
    this.version++;
  }

  /** Adds a clip after the others on a track, wherever it starts. For laying out a plan, whose order is fixed. */
  append(clip: Clip, track: TrackId): void {
    const entry = { start: clip.start, clip, track };
    this.#track(track).entries.push(entry);
    this.#entries.set(clip.id, entry);
    this.version++;
  }

  /** Takes all the clips off a track, to be laid out again. */
  takeAll(track: TrackId): Clip[] {
    const clips = this.#track(track).entries.splice(0).map(clipOf);
    for (const { id } of clips) this.#entries.delete(id);
    this.version++;
    return clips;
  }

  /** Adds a clip that has been split off another. */
  putPart(part: Clip, of: string): void {
    memo(this.#splits, of, () => []).push(part.id);
    this.#parents.set(part.id, of);
    this.put(part, this.#entry(of).track);
  }

  remove(id: string): void {
    const entry = this.#entry(id);
    const { entries } = this.#track(entry.track);
    entries.splice(indexOf(entries, entry), 1);
    this.#entries.delete(id);
    this.version++;
  }

  dropTransition(id: string): void {
    const entry = this.#entry(id);
    if (!entry.clip.transition) return;
    entry.clip = { ...entry.clip, transition: undefined };
    this.lostTransitions.add(id);
    this.version++;
  }

  ripple(track: TrackId, { from, by, allTracks }: Ripple): void {
    const isOfAll = allTracks && track !== "music";
    if (isOfAll) this.ripples.push({ from: toSeconds(from, this.rate), by: toSeconds(by, this.rate) });
    for (const id of isOfAll ? this.trackNumbers : [track]) {
      const { entries } = this.#track(id);
      const first = firstIndex(entries, ({ start }) => start >= from);
      const moved = entries.slice(first);
      for (const entry of moved) entry.start += by;
      if (!moved[0]) continue;
      this.shifted.add(moved[0].clip.id);
      if (moved[0].start < (entries[first - 1]?.start ?? -Infinity))
        entries.sort((a, b) => a.start - b.start);
    }
    this.version++;
  }

  #entry(id: string): Entry {
    const entry = this.#entries.get(id);
    if (entry) return entry;
    const message = `The timeline has no clip "${id}". inspect_timeline lists the clips, and the next id.`;
    throw new Failure("unknown_clip", message, { field: "clip_id", value: id });
  }

  /** A track that is new is made, with any below it. */
  #track(id: TrackId): DraftTrack {
    if (!this.#tracks.has(id) && id !== "music" && id > 1) this.#track(id - 1);
    return memo(this.#tracks, id, () => ({
      volume: EMPTY_TRACK.volume,
      muted: EMPTY_TRACK.muted,
      entries: [],
    }));
  }
}

function clipOf(entry: Entry): Clip {
  if (entry.clip.start !== entry.start) entry.clip = { ...entry.clip, start: entry.start };
  return entry.clip;
}

function indexOf(entries: readonly Entry[], entry: Entry): number {
  return entries.indexOf(
    entry,
    firstIndex(entries, ({ start }) => start >= entry.start),
  );
}

function checkLength(clip: Clip): Clip {
  const { id, frames, soundLead = 0, soundLag = 0 } = clip;
  if (Math.min(frames, frames + soundLead + soundLag) >= 1) return clip;
  const subject = frames < 1 ? id : `The sound of ${id}`;
  throw new Failure("degenerate_duration", `${subject} would be shorter than one frame. Keep more of it.`);
}
