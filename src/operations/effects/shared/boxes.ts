import { type Box, floorEven, type Size } from "../../../core/geometry.ts";
import { clamp } from "../../../core/numbers.ts";

// Boxes here are in fractions of a frame.

export const WHOLE: Box = { x: 0, y: 0, width: 1, height: 1 };

/** The box in the middle whose sides are `share` of the frame's. */
export function middle(share: number): Box {
  return { x: (1 - share) / 2, y: (1 - share) / 2, width: share, height: share };
}

export function between(start: Box, end: Box, progress: number): Box {
  const mix = (field: keyof Box): number => start[field] * (1 - progress) + end[field] * progress;
  return { x: mix("x"), y: mix("y"), width: mix("width"), height: mix("height") };
}

/** The smallest box that holds both. */
export function hullOf(a: Box, b: Box): Box {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  const [right, bottom] = [Math.max(a.x + a.width, b.x + b.width), Math.max(a.y + a.height, b.y + b.height)];
  return { x, y, width: right - x, height: bottom - y };
}

/** The pixels of `frame` that a box touches, widened to whole colour samples and to at least the size `least`. */
export function evenCover(box: Box, frame: Size, least: Size = { width: 2, height: 2 }): Box {
  const cover = (axis: "x" | "y", side: keyof Size): [number, number] => {
    const inPixels = (share: number): number => Math.round(share * frame[side] * 1000) / 1000;
    const start = floorEven(clamp(inPixels(box[axis]), 0, Math.max(0, frame[side] - least[side])));
    const end = Math.max(inPixels(box[axis] + box[side]), start + least[side]);
    return [start, Math.min(2 * Math.ceil(end / 2), frame[side]) - start];
  };
  const [[x, width], [y, height]] = [cover("x", "width"), cover("y", "height")];
  return { x, y, width, height };
}
