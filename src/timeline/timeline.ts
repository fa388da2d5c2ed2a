import type { FadeCurve } from "../core/fade.ts";
import type { Box, Fit, Size } from "../core/geometry.ts";
import type { Range, Rate } from "../core/time.ts";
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

export interface Clip {
  readonly material: Material;
  readonly start: number;
  readonly frames: number;
  readonly fit: Fit;
  /** Where on the canvas it goes, in fractions, if not all over it. */
  readonly region?: Box;
  readonly transition?: Transition;
  /** A multiplier for its sound. */
  readonly volume: number;
  /** Frames of the material that pass before the clip starts. It has a fraction only where rates differ. */
  readonly offset?: number;
  /** Frames by which the sound starts before the picture, and ends after it. Either may be negative. */
  readonly soundLead?: number;
  readonly soundLag?: number;
  readonly fadeIn?: Fade;
  readonly fadeOut?: Fade;
  readonly curves?: Curves;
}

/** Brings picture and sound in or out at one end of a clip. What lies below shows through. */
export interface Fade {
  readonly frames: number;
  readonly curve: FadeCurve;
  /** Frames of it that lie beyond the clip's end, once a split has given them to another clip. */
  readonly beyond?: number;
}

/** `x` and `y` place the clip's centre, in fractions of the canvas. The others are multipliers. */
export const PROPERTIES = ["x", "y", "scale", "opacity", "volume"] as const;
export type Curves = { readonly [Property in (typeof PROPERTIES)[number]]?: Curve };

/** Keyframes in order. The value holds before the first and after the last. */
export type Curve = readonly Keyframe[];

export const EASINGS = ["linear", "ease_in", "ease_out", "ease_in_out"] as const;

export interface Keyframe {
  /** From the clip's start. A trim may leave it outside the clip. */
  readonly frame: number;
  readonly value: number;
  /** How the value moves on to the next keyframe's. */
  readonly easing: (typeof EASINGS)[number];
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

export interface Transition {
  readonly type: string;
  readonly frames: number;
  /** Whether the sound crosses over too, or cuts half-way. */
  readonly audio: boolean;
}

/** The transitions of FFmpeg's `xfade` that every supported version has. */
export const TRANSITIONS = [
  ...["fade", "dissolve", "fadeblack", "fadewhite", "fadegrays", "distance", "pixelize", "hblur", "zoomin"],
  ...["wipe", "slide", "smooth"].flatMap((kind) => ["left", "right", "up", "down"].map((way) => kind + way)),
  ...["wipetl", "wipetr", "wipebl", "wipebr", "diagtl", "diagtr", "diagbl", "diagbr", "radial"],
  ...[
    "circleopen",
    "circleclose",
    "circlecrop",
    "rectcrop",
    "vertopen",
    "vertclose",
    "horzopen",
    "horzclose",
  ],
  ...["hlslice", "hrslice", "vuslice", "vdslice", "squeezeh", "squeezev"],
];

export function clipRange(clip: Pick<Clip, "start" | "frames">): Range {
  return { from: clip.start, to: clip.start + clip.frames };
}

export function timelineFrames(timeline: {
  readonly tracks: readonly { readonly clips: readonly Pick<Clip, "start" | "frames">[] }[];
}): number {
  const ends = timeline.tracks.flatMap(({ clips }) => clips.slice(-1)).map((clip) => clipRange(clip).to);
  return Math.max(0, ...ends);
}
