import { z } from "zod";
import type { Size } from "../../core/geometry.ts";
import { LIMITS } from "../../core/limits.ts";
import { ofKind } from "../../core/values/kind.ts";
import { fractionOrPixels } from "../../core/values/numbers.ts";

// A length of text is whole pixels, or a fraction of the frame's shorter side. That side is the same in
// 1920x1080 and in 1080x1920, so one fraction gives both the same text.

const isFraction = (value: number): boolean => value < 1;

function length(schema: z.ZodNumber): z.ZodNumber {
  const whole = schema.max(LIMITS.side).refine((value) => isFraction(value) || Number.isInteger(value), {
    error: "must be whole pixels, or a fraction below 1",
  });
  return ofKind(fractionOrPixels(isFraction), whole);
}

export const fontSize = length(z.number().min(0.001));
export const thickness = length(z.number().min(0));

export const IN_EITHER_UNIT = "Pixels, or below 1 a fraction of the frame's shorter side.";

export function inPixels(length: number, frame: Size): number {
  return isFraction(length) ? length * Math.min(frame.width, frame.height) : length;
}
