import { z } from "zod";
import { paint } from "../../compose/paint.ts";
import { filter } from "../../media/filter.ts";
import { defineEffect } from "../definition.ts";

export const mirrorFlip = defineEffect({
  name: "mirror_flip",
  summary: "Flips the picture, or reflects one half onto the other.",
  fields: {
    mode: z
      .enum(["horizontal", "vertical", "mirror_left", "mirror_right", "mirror_top", "mirror_bottom"])
      .describe("The first two flip it all. The others name the half that is kept."),
  },
  example: { mode: "mirror_left" },
  apply(strip, window, { mode }) {
    const [halfWidth, halfHeight] = [strip.size.width >> 1, strip.size.height >> 1];
    const reflection = {
      horizontal: filter("hflip"),
      vertical: filter("vflip"),
      mirror_left: filter("fillborders", { mode: "mirror", right: halfWidth }),
      mirror_right: filter("fillborders", { mode: "mirror", left: halfWidth }),
      mirror_top: filter("fillborders", { mode: "mirror", bottom: halfHeight }),
      mirror_bottom: filter("fillborders", { mode: "mirror", top: halfHeight }),
    }[mode];
    return paint(strip, window, (graph, pad) => graph.chain(pad, reflection));
  },
});
