import { z } from "zod";
import { overlaid } from "../../compose/pads.ts";
import { paint } from "../../compose/paint.ts";
import { nearestEven, sameSize } from "../../core/geometry.ts";
import { ofKind } from "../../core/values/kind.ts";
import { BOX } from "../../core/values/places.ts";
import { cropTo, filter } from "../../media/filter.ts";
import { defineEffect } from "../definition.ts";
import { pixelCount, proportion } from "../fields.ts";
import { evenCover, WHOLE } from "./shared/boxes.ts";

/** The most that `pixelize` takes. */
const LARGEST_BLOCK = 1024;

export const pixelate = defineEffect({
  name: "pixelate",
  summary: "Turns the picture, or a part of it, into a mosaic.",
  fields: {
    block_size: pixelCount.min(2).describe("The side of a tile in pixels. About 32 hides a face in 1080p."),
    region: ofKind(
      BOX,
      z.strictObject({ x: proportion, y: proportion, width: proportion, height: proportion }),
    )
      .optional()
      .describe("A box in fractions, which may run off the picture. Default: all of it."),
  },
  example: { block_size: 40, region: { x: 0.25, y: 0.1, width: 0.5, height: 0.8 } },
  apply(strip, window, { block_size, region = WHOLE }, context) {
    const isSeen = (start: number, length: number): boolean =>
      Math.max(start, 0) < Math.min(start + length, 1);
    if (!isSeen(region.x, region.width) || !isSeen(region.y, region.height)) {
      const message =
        "The region holds none of the picture, so nothing is hidden. Give it in fractions from 0 to 1.";
      context.warn("empty_region", message, { field: "region", value: region });
      return strip;
    }
    const side = Math.min(nearestEven(block_size), LARGEST_BLOCK);
    const mosaic = filter("pixelize", { width: side, height: side });
    const area = evenCover(region, strip.size);
    const { x, y, width: w, height: h } = area;
    const erase = filter("drawbox", { x, y, w, h, color: "black@0", thickness: "fill", replace: 1 });
    return paint(strip, window, (graph, pad) => {
      if (sameSize(area, strip.size)) return graph.chain(pad, mosaic);
      const [whole, copy] = graph.fork(pad);
      // The original would show through tiles that are partly clear.
      const under = strip.transparent ? graph.chain(whole, erase) : whole;
      return overlaid(graph, strip, under, graph.chain(copy, cropTo(area), mosaic), area);
    });
  },
});
