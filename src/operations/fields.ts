import { z } from "zod";
import { LIMITS } from "../core/limits.ts";

// Fields that several operations and plans share.

/** Negative times pass, so that they can be reported under their own codes and repaired. */
export const seconds = z.number();
export const duration = z.number().positive().max(LIMITS.seconds);
export const fraction = z.number().min(0).max(1);
export const pixels = z.int().positive().max(LIMITS.side);
export const fps = z.number().min(LIMITS.minFps).max(LIMITS.maxFps);
export const filePath = z.string().min(1);

export const colour = z.array(z.int().min(0).max(255)).min(3).max(4);

export const box = z.strictObject({
  x: fraction,
  y: fraction,
  width: fraction.positive(),
  height: fraction.positive(),
});

export const point = z.array(fraction).length(2);

export const anchor = z.enum([
  "center",
  "top_left",
  "top_center",
  "top_right",
  "center_left",
  "center_right",
  "bottom_left",
  "bottom_center",
  "bottom_right",
]);

/** The point of a box that an anchor names, as fractions of its size. */
export function anchorPoint(name: z.output<typeof anchor>): { x: number; y: number } {
  return {
    x: name.endsWith("left") ? 0 : name.endsWith("right") ? 1 : 0.5,
    y: name.startsWith("top") ? 0 : name.startsWith("bottom") ? 1 : 0.5,
  };
}
