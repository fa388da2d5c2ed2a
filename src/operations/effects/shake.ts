import { z } from "zod";
import { paint } from "../../compose/paint.ts";
import { floorEven } from "../../core/geometry.ts";
import { fpsOf, lengthOf } from "../../core/time.ts";
import { ofKind } from "../../core/values/kind.ts";
import { FREQUENCY, PIXELS } from "../../core/values/numbers.ts";
import { filter } from "../../media/filter.ts";
import { defineEffect } from "../definition.ts";
import { seed } from "./shared/fields.ts";
import { frameIn, jitter } from "./shared/random.ts";

/** Pixels. With wider borders, the largest pictures would be more than FFmpeg can hold. */
const LONGEST_REACH = 2048;

export const shake = defineEffect({
  name: "shake",
  summary: "Shakes the picture. Its reflection fills the edges.",
  fields: {
    intensity_px: ofKind(PIXELS, z.number()).positive().describe("The farthest that it moves, in pixels."),
    mode: z
      .enum(["random", "rhythmic", "decay"])
      .default("random")
      .describe("Jump about, go round in circles, or jump about less and less."),
    frequency_hz: ofKind(FREQUENCY, z.number())
      .positive()
      .default(8)
      .describe("Circles a second, in rhythmic mode."),
    seed,
  },
  example: { intensity_px: 30 },
  apply(strip, window, { intensity_px, mode, frequency_hz, seed }) {
    const { width, height } = strip.size;
    // A reflection reaches no farther than the picture is long.
    const reach = Math.min(intensity_px, LONGEST_REACH, floorEven(Math.min(width, height) - 1));
    if (reach === 0) return strip;
    const margin = 2 * Math.ceil(reach / 2);
    const radiansPerFrame = 2 * Math.PI * ((frequency_hz / fpsOf(strip.rate)) % 1);
    const swing = (frame: string, axis: "x" | "y"): string => {
      if (mode === "rhythmic") return `${axis === "x" ? "sin" : "cos"}(${frame}*${radiansPerFrame})`;
      const energy = mode === "decay" ? `(1-${frame}/${Math.max(1, lengthOf(window) - 1)})` : 1;
      return `${energy}*${jitter(frame, seed, axis)}`;
    };
    return paint(strip, window, (graph, pad, range) => {
      const corner = (axis: "x" | "y"): string =>
        `${margin}-round(${reach}*${swing(frameIn(window, range), axis)})`;
      // `pad` drops an odd last row or column, so the border on that side starts a pixel sooner.
      const [right, bottom] = [margin + (width % 2) * 2, margin + (height % 2) * 2];
      return graph.chain(
        pad,
        filter("pad", {
          w: margin + floorEven(width) + right,
          h: margin + floorEven(height) + bottom,
          x: margin,
          y: margin,
        }),
        filter("fillborders", { left: margin, top: margin, right, bottom, mode: "mirror" }),
        filter("crop", { w: width, h: height, x: corner("x"), y: corner("y"), exact: 1 }),
      );
    });
  },
});
