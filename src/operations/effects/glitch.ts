import { z } from "zod";
import { paint } from "../../compose/paint.ts";
import { nearestEven, type Size } from "../../core/geometry.ts";
import { cropTo, type Filter, filter, scaleTo } from "../../media/filter.ts";
import type { Graph, Pad } from "../../media/graph.ts";
import { defineEffect } from "../definition.ts";
import { fraction, pixelCount } from "../fields.ts";
import { seed } from "./shared/fields.ts";
import { fringed } from "./shared/fringes.ts";
import { frameIn, jitter } from "./shared/random.ts";

/** The farthest slip at full intensity, as a share of the width. */
const LONGEST_SLIP = 0.15;
/** Each band is a filter, and more than this many look no different. */
const MOST_BANDS = 200;

export const glitch = defineEffect({
  name: "glitch",
  summary: "Makes bands of the picture slip sideways, anew on each frame, like a broken signal.",
  fields: {
    intensity: fraction.positive().default(0.5).describe("Bands slip by up to 0.15 × this of the width."),
    slice_count: z.int().positive().default(12).describe("The number of bands."),
    channel_shift_px: pixelCount.min(0).default(4).describe("Pixels that red and blue move at intensity 1."),
    seed,
  },
  example: { intensity: 0.6 },
  apply(strip, window, { intensity, slice_count, channel_shift_px, seed }) {
    const { width, height } = strip.size;
    const bands = Math.min(slice_count, Math.ceil(height / 2), MOST_BANDS);
    const fringe = Math.max(Math.floor(channel_shift_px * intensity), Math.sign(channel_shift_px));
    return paint(strip, window, (graph, pad, range) => {
      const frame = frameIn(window, range);
      const topOf = (band: number): string => {
        if (band === 0 || band === bands) return String((band / bands) * height);
        return even(`(${band}+${jitter(frame, seed, "top", band)}/2)*${height / bands}`);
      };
      const slips = Array.from({ length: bands }, (_, band) => {
        const distance = even(`${jitter(frame, seed, "slip", band)}*${LONGEST_SLIP * intensity * width}`);
        return slip(width, topOf(band), topOf(band + 1), distance);
      });
      return fringed(graph, strip, slipped(graph, pad, strip.size, slips), "horizontal", fringe);
    });
  },
});

/** In FFmpeg 6.0, `swaprect` reaches no further down than the frame is wide, so an upright frame is widened for it. */
function slipped(graph: Graph, pad: Pad, size: Size, slips: readonly Filter[]): Pad {
  if (size.height <= size.width) return graph.chain(pad, ...slips);
  const [picture, copy] = graph.fork(pad);
  const width = nearestEven(size.height - size.width);
  const filler = graph.chain(copy, ...scaleTo({ width, height: size.height }, "neighbor"));
  return graph.chain([picture, filler], filter("hstack"), ...slips, cropTo({ ...size, x: 0, y: 0 }));
}

/** Even positions keep colour samples with their pixels. */
function even(expression: string): string {
  return `(2*trunc(${expression}/2))`;
}

/** Swapping a band with a shifted copy of itself slides it, in place, and fills the gap with what lay beside it. */
function slip(width: number, top: string, bottom: string, distance: string): Filter {
  return filter("swaprect", {
    w: `${width}-abs(${distance})`,
    h: `${bottom}-${top}`,
    x1: `max(0,-${distance})`,
    x2: `max(0,${distance})`,
    y1: top,
    y2: top,
  });
}
