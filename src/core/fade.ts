import { clamp } from "./numbers.ts";

export const FADE_CURVES = ["sqrt", "linear", "exponential"] as const;
export type FadeCurve = (typeof FADE_CURVES)[number];

const EXPONENTS: Record<FadeCurve, number> = { sqrt: 0.5, linear: 1, exponential: 2 };

/** From 0 to 1, as a fade's progress goes from 0 to 1. */
export function gainOf(curve: FadeCurve, progress: number): number {
  return clamp(progress, 0, 1) ** EXPONENTS[curve];
}
