import type { Box, Size } from "../core/geometry.ts";
import type { Range, Rate } from "../core/time.ts";
import type { Source } from "../media/source.ts";

/** What is rendered, previewed and exported. Positions and lengths are frames at the canvas's rate. */
export interface Timeline {
  readonly canvas: { readonly size: Size; readonly rate: Rate };
  /** Later tracks lie on top. */
  readonly tracks: readonly Track[];
  /** Applied to the composed tracks. */
  readonly programme: readonly OperationSpec[];
  readonly output: Output;
}

/** How the programme is delivered. What is left out stays as the programme's operations leave it. */
export interface Output {
  readonly size?: Size;
  readonly rate?: Rate;
  readonly fit: Fit;
}

export interface Track {
  /** In order. A clip overlaps the one before only by its transition. */
  readonly clips: readonly Clip[];
}

export interface Clip {
  readonly material: Material;
  readonly start: number;
  readonly frames: number;
  readonly fit: Fit;
  /** Where on the canvas it goes, in fractions, if not all over it. */
  readonly region?: Box;
  readonly transition?: Transition;
}

/** What a clip plays, before it is fitted to a canvas. */
export interface Material {
  /** Names the clip in errors. */
  readonly id: string;
  readonly source: Source;
  /** Frames at the source's rate. */
  readonly range: Range;
  readonly operations: readonly OperationSpec[];
}

/** An operation as a plan spells it. Its definition in `operations/` gives it meaning. */
export interface OperationSpec {
  readonly op: string;
  readonly [field: string]: unknown;
}

export interface Transition {
  readonly type: string;
  readonly frames: number;
  /** Whether the sound crosses over too, or cuts half-way. */
  readonly audio: boolean;
}

export const FITS = ["contain", "cover", "blur"] as const;
export type Fit = (typeof FITS)[number];

export function clipRange(clip: Clip): Range {
  return { from: clip.start, to: clip.start + clip.frames };
}

export function timelineFrames(timeline: Timeline): number {
  const ends = timeline.tracks.flatMap(({ clips }) => clips.slice(-1)).map((clip) => clipRange(clip).to);
  return Math.max(0, ...ends);
}
