import { z } from "zod";
import { defineEffect } from "../definition.ts";
import { middle, WHOLE } from "./shared/boxes.ts";
import { filmed } from "./shared/camera.ts";
import { zoomFactor } from "./shared/fields.ts";

export const zoomEffect = defineEffect({
  name: "zoom_effect",
  summary: "Zooms steadily into or out of the middle, over the whole window.",
  fields: {
    zoom_factor: zoomFactor.describe("The magnification at the tight end."),
    mode: z.enum(["in", "out"]).describe("End tight, or start tight."),
  },
  example: { zoom_factor: 2, mode: "in" },
  follows: "start",
  apply(strip, window, { zoom_factor, mode }) {
    const tight = middle(1 / zoom_factor);
    const [start, end] = mode === "in" ? [WHOLE, tight] : [tight, WHOLE];
    return filmed(strip, window, {
      start,
      end,
      leaves: window.from,
      arrives: window.to - 1,
      acceleration: 0,
    });
  },
});
