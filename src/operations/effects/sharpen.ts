import { paint } from "../../compose/paint.ts";
import { filter } from "../../media/filter.ts";
import { defineEffect } from "../definition.ts";
import { factor, pixelCount } from "../fields.ts";
import { blurred, PLANES, sigmaOfKernel } from "./shared/gaussian.ts";

export const sharpen = defineEffect({
  name: "sharpen",
  summary: "Makes edges crisper with an unsharp mask.",
  fields: {
    amount: factor.min(0).max(3).default(1).describe("How much fine detail to add. Past 2, halos show."),
    kernel_size: pixelCount.min(3).default(5).describe("The width in pixels of what counts as detail."),
  },
  example: { amount: 2.5, kernel_size: 15 },
  apply(strip, window, { amount, kernel_size }) {
    if (amount === 0) return strip;
    const sigma = sigmaOfKernel(kernel_size);
    // Luma only, so that edges get no coloured halos.
    const addDetail = filter("lut2", { c0: `clip(round(x+(x-y)*${amount}),min(x,16),max(x,235))` });
    return paint(strip, window, (graph, pad) => {
      const [original, copy] = graph.fork(pad);
      const soft = blurred(graph, strip, copy, PLANES.luma, [{ x: sigma, y: sigma }]);
      return graph.chain([original, soft], addDetail);
    });
  },
});
