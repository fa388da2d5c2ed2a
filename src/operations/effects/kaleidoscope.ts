import { z } from "zod";
import { areaOf, type Size } from "../../core/geometry.ts";
import { lengthOf } from "../../core/time.ts";
import { filter, keepFrames, pixelFormat, TAG_BT709 } from "../../media/filter.ts";
import type { Pad } from "../../media/graph.ts";
import { defineEffect } from "../definition.ts";
import { paint } from "../strip/paint.ts";

const TURN = 2 * Math.PI;

export const kaleidoscope = defineEffect({
  name: "kaleidoscope",
  summary: "Repeats one wedge of the picture, mirrored, around its middle.",
  fields: {
    segments: z.int().min(2).max(24).default(6).describe("The number of mirrored pairs of wedges."),
    angle_offset: z.number().default(0).describe("Where the wedge starts: radians clockwise from the right."),
  },
  example: { segments: 6 },
  apply(strip, window, { segments, angle_offset }) {
    return paint(strip, window, (graph, pad, range) => {
      const map = (axis: "x" | "y"): Pad => {
        const identity = ["kaleidoscope", strip.size, segments, angle_offset, axis];
        const filename = graph.attach(identity, ".pgm", () =>
          mapOf(axis, strip.size, segments, angle_offset % TURN),
        );
        // Untagged, a map would pass its full range on to the picture.
        return graph.chain([], filter("movie", { filename }), TAG_BT709);
      };
      // `remap` takes only planes of one size.
      const full = graph.chain(
        pad,
        filter("format", { pix_fmts: strip.transparent ? "yuva444p" : "yuv444p" }),
      );
      return graph.chain(
        [full, map("x"), map("y")],
        filter("remap"),
        pixelFormat(strip.transparent),
        ...keepFrames({ from: 0, to: lengthOf(range) }, strip.rate),
      );
    });
  },
});

/** A 16-bit PGM image of the column or the row that each pixel is taken from. */
function mapOf(axis: "x" | "y", size: Size, segments: number, offset: number): Buffer {
  const { width, height } = size;
  const [side, project] = axis === "x" ? [width, Math.cos] : [height, Math.sin];
  const samples = new DataView(new ArrayBuffer(2 * areaOf(size)));
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const x = column - (width - 1) / 2;
      const y = row - (height - 1) / 2;
      const angle = offset + folded(Math.atan2(y, x) - offset, TURN / segments / 2);
      const position = (side - 1) / 2 + Math.sqrt(x * x + y * y) * project(angle);
      samples.setUint16(2 * (row * width + column), Math.round(folded(position, side - 1)));
    }
  }
  return Buffer.concat([Buffer.from(`P5 ${width} ${height} 65535\n`), new Uint8Array(samples.buffer)]);
}

/** Where a value lands between mirrors at 0 and at `limit`. */
function folded(value: number, limit: number): number {
  return Math.abs(value - 2 * limit * Math.round(value / (2 * limit)));
}
