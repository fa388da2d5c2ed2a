import { BLACK, solid } from "../../compose/pads.ts";
import { paint } from "../../compose/paint.ts";
import { lengthOf } from "../../core/time.ts";
import { filter, keepFrames, pixelFormat, scaleTo } from "../../media/filter.ts";
import { defineEffect } from "../definition.ts";
import { fraction, proportion } from "../fields.ts";
import { PLANES } from "./shared/gaussian.ts";

/** The mask is smooth, so it is worked out once at this size and enlarged. */
const MASK_SIZE = { width: 192, height: 192 };

export const vignette = defineEffect({
  name: "vignette",
  summary: "Darkens the picture towards its edges.",
  fields: {
    strength: fraction
      .default(0.5)
      .describe("At radius 1, 0.5 halves the light at the edges and 1 puts it out."),
    radius: proportion
      .min(0.5)
      .max(2)
      .default(1)
      .describe("The size of the lit oval, where 1 reaches the edges. Darkening starts at half of it."),
  },
  example: { strength: 0.7 },
  apply(strip, window, { strength, radius }) {
    const distance = `hypot((2*X+1)/W-1,(2*Y+1)/H-1)/${radius}`;
    const darkness = `round(255*min(1,clip(${distance}-0.5,0,1)*${2 * strength}))`;
    return paint(strip, window, (graph, pad, range) => {
      const mask = graph.chain(
        solid(graph, { ...strip, size: MASK_SIZE }, 1, BLACK),
        filter("geq", { lum: darkness, cb: darkness, cr: darkness }),
        ...scaleTo(strip.size, "bilinear"),
        pixelFormat(strip.transparent),
      );
      return graph.chain(
        [pad, solid(graph, strip, 1, BLACK), mask],
        filter("maskedmerge", { planes: PLANES.luma | PLANES.colour }),
        ...keepFrames({ from: 0, to: lengthOf(range) }, strip.rate),
      );
    });
  },
});
