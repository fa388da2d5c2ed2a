import { z } from "zod";
import { paint } from "../../compose/paint.ts";
import { eachFrame, lengthOf } from "../../core/time.ts";
import { defineEffect } from "../definition.ts";
import { pixelCount } from "../fields.ts";
import { blurred, PLANES, type Spread, sigmaOfKernel } from "./shared/gaussian.ts";

export const blurEffect = defineEffect({
  name: "blur_effect",
  summary: "Blurs the picture, steadily or by a growing or shrinking amount.",
  fields: {
    mode: z
      .enum(["constant", "ascending", "descending"])
      .describe("Hold the blur, build it up, or clear it."),
    iterations: z.int().min(1).describe("Strength: σ is 1.1 × √iterations pixels at the default kernel."),
    kernel_size: z
      .array(pixelCount.min(0))
      .length(2)
      .default([5, 5])
      .describe("Reach across and down. Larger blurs more; 1 leaves that direction sharp."),
  },
  example: { mode: "constant", iterations: 60 },
  apply(strip, window, { mode, iterations, kernel_size: [across = 1, down = 1] }) {
    const shareAt = (frame: number): number =>
      (mode === "ascending" ? frame + 1 - window.from : window.to - frame) / lengthOf(window);
    return paint(strip, window, (graph, pad, range) => {
      const shares = mode === "constant" ? [1] : eachFrame(range, shareAt);
      const spreads = (samplesPerPixel: number): Spread[] =>
        shares.map((share) => {
          const growth = Math.sqrt(share * iterations) * samplesPerPixel;
          return { x: sigmaOfKernel(across) * growth, y: sigmaOfKernel(down) * growth };
        });
      const soft = blurred(graph, strip, pad, PLANES.luma | PLANES.alpha, spreads(1));
      return blurred(graph, strip, soft, PLANES.colour, spreads(0.5));
    });
  },
});
