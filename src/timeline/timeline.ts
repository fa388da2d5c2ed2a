import type { Placement } from "../compose/placement.ts";
import { clipRange } from "../compose/placement.ts";
import type { Fit, Size } from "../core/geometry.ts";
import type { Range, Rate } from "../core/time.ts";
import { toSeconds } from "../core/time.ts";
import type { Source } from "../media/source.ts";
import type { OperationSpec } from "../operations/definition.ts";

/** What is rendered, previewed and exported. Positions and lengths are frames at the canvas's rate. */
export interface Timeline {
  readonly canvas: { readonly size: Size; readonly rate: Rate };
  /** Later tracks lie on top. */
  readonly tracks: readonly Track[];
  /** Applied to the composed tracks. */
  readonly programme: readonly OperationSpec[];
  readonly music?: Music;
  readonly output: Output;
}

/** How the programme is delivered. What is left out stays as the programme's operations leave it. */
export interface Output {
  readonly width?: number;
  readonly height?: number;
  readonly rate?: Rate;
  readonly fit: Fit;
  /** In LUFS. */
  readonly loudness?: number;
}

/** Plays under the whole programme, after its operations. Times are seconds. */
export interface Music {
  readonly source: Source;
  readonly gain: number;
  readonly loop: boolean;
  readonly fadeIn: number;
  readonly fadeOut: number;
  /** The share of its level that it gives up under speech. */
  readonly duck: number;
  readonly duckAttack: number;
  readonly duckRelease: number;
}

export interface Track {
  /** In order. A clip overlaps the one before only by its transition. */
  readonly clips: readonly Clip[];
}

export interface Clip extends Placement {
  readonly material: Material;
}

/** What a clip plays, before it is fitted to a canvas. */
export interface Material {
  /** Names the clip in errors. */
  readonly id: string;
  readonly source: Source;
  /** Frames at the source's rate. */
  readonly range: Range;
  /** Parts of the range to leave out. */
  readonly removed: readonly Range[];
  readonly operations: readonly OperationSpec[];
  /** For each operation, what is cut off the strip before it is applied. */
  readonly trims?: readonly (Trim | undefined)[];
}

/** Seconds to drop at either end. */
export interface Trim {
  readonly head: number;
  readonly tail: number;
}

export function timelineFrames(timeline: {
  readonly tracks: readonly { readonly clips: readonly Pick<Clip, "start" | "frames">[] }[];
}): number {
  const ends = timeline.tracks.flatMap(({ clips }) => clips.slice(-1)).map((clip) => clipRange(clip).to);
  return Math.max(0, ...ends);
}

export function originOf({ source, range }: Material): number {
  return toSeconds(range.from, source.rate);
}
