import type { Size } from "../core/geometry.ts";
import { contained, sameSize } from "../core/geometry.ts";
import { clamp } from "../core/numbers.ts";
import { toYuv } from "../core/rgb.ts";
import type { Rate } from "../core/time.ts";
import {
  type Filter,
  filter,
  keepFrames,
  pixelFormat,
  rateText,
  restamp,
  scaleTo,
  TAG_BT709,
  table,
} from "../media/filter.ts";
import type { Graph, Pad } from "../media/graph.ts";

// Small groups of filters that take and give streams in the working format.

/** What a stream's frames are like. A strip can be passed as one. */
export interface FrameFormat {
  readonly size: Size;
  readonly rate: Rate;
  readonly transparent: boolean;
}

/** Red, green, blue and perhaps alpha, each from 0 to 255. */
export type Rgba = readonly number[];

export const BLACK: Rgba = [0, 0, 0];
export const WHITE: Rgba = [255, 255, 255];
/** Clear in a transparent format, and otherwise black. */
export const NOTHING: Rgba = [0, 0, 0, 0];

/** Scales a stream and fixes its pixel format, or FFmpeg would let a later filter choose the scaler's output. */
export function rescaled(graph: Graph, pad: Pad, from: Omit<FrameFormat, "rate">, to: Size): Pad {
  return graph.chain(pad, ...(sameSize(from.size, to) ? [] : scaleTo(to)), pixelFormat(from.transparent));
}

/** Whether `wanted` is a larger size of the same shape, but for rounding to even sides. */
export function isEnlargement(wanted: Size, own: Size): boolean {
  const inner = contained(own, wanted);
  return wanted.width > own.width && wanted.width - inner.width <= 4 && wanted.height - inner.height <= 4;
}

/** Plays streams one after another. */
export function concatenated(graph: Graph, pads: readonly Pad[], rate: Rate): Pad {
  const [only, second] = pads;
  if (only && !second) return only;
  return graph.chain(pads, filter("concat", { n: pads.length }), ...restamp(rate));
}

export function solid(graph: Graph, format: FrameFormat, frames: number, colour: Rgba): Pad {
  const { y, u, v } = toYuv(colour);
  const levels = { lum: Math.round(y), cb: Math.round(u), cr: Math.round(v), a: colour[3] ?? 255 };
  const frame = flat(graph, format, 1, levels);
  // Black has the same levels in every colour space.
  const isBlack = colour.slice(0, 3).every((level) => level === 0);
  return graph.chain(
    isBlack ? frame : graph.lifted(frame, format.transparent),
    ...repeated(frames, format.rate),
  );
}

/** Makes a stream of `frames` frames from its first. */
export function repeated(frames: number, rate: Rate): Filter[] {
  return [filter("loop", { loop: -1, size: 1 }), ...keepFrames({ from: 0, to: frames }, rate)];
}

/** Blends frame i of `over` onto frame i of `under` by `weights[i]`, from 0 to 1. */
export function blended(
  graph: Graph,
  format: FrameFormat,
  under: Pad,
  over: Pad,
  weights: readonly number[],
): Pad {
  const level = table(weights.map((weight) => Math.round(clamp(weight, 0, 1) * 255)));
  const mask = flat(graph, format, weights.length, { lum: level, cb: level, cr: level, a: level });
  return graph.chain(
    [under, over, mask],
    filter("maskedmerge"),
    ...keepFrames({ from: 0, to: weights.length }, format.rate),
  );
}

/** Lays `over` on `under` with its top left at `x`, `y`, which may be expressions. */
export function overlaid(
  graph: Graph,
  { transparent }: FrameFormat,
  under: Pad,
  over: Pad,
  at: { x: number | string; y: number | string } = { x: 0, y: 0 },
): Pad {
  // In 4:2:0, the filter reads the wrong rows of a transparent background's alpha.
  const overlay = filter("overlay", { x: at.x, y: at.y, format: transparent ? "yuv444" : "yuv420" });
  return graph.chain([under, over], overlay, pixelFormat(transparent));
}

/** Frames in which each plane has one level. The expressions run on four pixels, which are then enlarged. */
function flat(
  graph: Graph,
  format: FrameFormat,
  frames: number,
  levels: Record<string, number | string>,
): Pad {
  return graph.chain(
    [],
    filter("color", { size: "2x2", rate: rateText(format.rate) }),
    filter("trim", { end_frame: frames }),
    pixelFormat(format.transparent),
    TAG_BT709,
    filter("geq", levels),
    ...scaleTo(format.size, "neighbor"),
    pixelFormat(format.transparent),
  );
}
