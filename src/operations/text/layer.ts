import { type Box, floorEven, type Size } from "../../core/geometry.ts";
import { overlap, type Range, type Rate } from "../../core/time.ts";
import { type Filter, filter, table } from "../../media/filter.ts";

// A layer is laid over the picture. It is only as large as what it shows, and has a frame only where that changes.

/** Clear pixels around what is shown, so that scaling the colour planes never meets the layer's edge. */
const LAYER_MARGIN = 8;

/** The part of the frame that a layer needs for some boxes, on even pixels. */
export function layerArea(boxes: readonly Box[], frame: Size): Box | undefined {
  const extent = (axis: "x" | "y", side: keyof Size): Range | undefined => {
    const from = boxes.reduce((least, box) => Math.min(least, box[axis]), Infinity);
    const to = boxes.reduce((most, box) => Math.max(most, box[axis] + box[side]), -Infinity);
    const padded = { from: floorEven(from - LAYER_MARGIN), to: floorEven(to + LAYER_MARGIN) };
    return overlap(padded, { from: 0, to: floorEven(frame[side] + 1) });
  };
  const [across, down] = [extent("x", "width"), extent("y", "height")];
  if (!across || !down) return undefined;
  return { x: across.from, y: down.from, width: across.to - across.from, height: down.to - down.from };
}

/** Stamps each frame of a layer with the start of one of the parts that `range` is cut into. */
export function shownFrom(parts: readonly Range[], range: Range, rate: Rate): Filter[] {
  return [
    filter("settb", { expr: `${rate.den}/${rate.num}` }),
    filter("setpts", { expr: table(parts.map(({ from }) => from - range.from)) }),
  ];
}
