import { z } from "zod";
import { filter } from "../../media/filter.ts";
import type { Graph, Pad } from "../../media/graph.ts";
import { defineEffect } from "../definition.ts";
import type { Format } from "../strip/pads.ts";
import { paint } from "../strip/paint.ts";
import { middle } from "./shared/boxes.ts";
import { warp } from "./shared/camera.ts";
import { fringed, inRgb } from "./shared/fringes.ts";

export const chromaticAberration = defineEffect({
  name: "chromatic_aberration",
  summary: "Pulls red and blue apart, as a cheap lens does.",
  fields: {
    shift_px: z
      .int()
      .positive()
      .describe("How far each moves, in pixels. Radial: half of this, at the edges."),
    mode: z
      .enum(["horizontal", "vertical", "radial"])
      .default("horizontal")
      .describe("Red goes right, down or outward, and blue the other way."),
  },
  example: { shift_px: 12 },
  apply(strip, window, { shift_px, mode }) {
    return paint(strip, window, (graph, pad) =>
      mode === "radial"
        ? inRgb(graph, strip, pad, (rgb) => spreadFromMiddle(graph, strip, rgb, shift_px))
        : fringed(graph, strip, pad, mode, shift_px),
    );
  },
});

function spreadFromMiddle(graph: Graph, { size, transparent }: Format, rgb: Pad, pixels: number): Pad {
  const spread = Math.min(pixels / Math.max(size.width, size.height), 0.99);
  const zoomed = (pad: Pad, planes: string, share: number): Pad =>
    graph.chain(pad, filter("extractplanes", { planes }), warp(middle(share)));
  const [rest, copy] = graph.fork(rgb);
  const [red, blue] = graph.fork(copy);
  // Planes 1 and 2 come from the inputs of those numbers, and green and alpha from the first.
  const merge = { map1s: 1, map2s: 2, map3p: 3, format: transparent ? "gbrap" : "gbrp" };
  return graph.chain(
    [rest, zoomed(blue, "b", 1 + spread), zoomed(red, "r", 1 - spread)],
    filter("mergeplanes", merge),
  );
}
