// Black bars never change, so they make every difference between two pictures look smaller than it is.
import type { Size } from "../../core/geometry.ts";
import { quantile } from "../../core/numbers.ts";

/** The share of a frame's width and of its height that lies between black bars. */
export type ActiveArea = Size;

export const NO_BARS: ActiveArea = { width: 1, height: 1 };

/** Video black is 16, and compression adds a little. */
const BRIGHTEST_BAR = 18;
/** Anything narrower is a title or a lamp in the dark, not a picture between bars. */
const LEAST_SHARE = 0.15;
/** The detectors' thresholds have room for a cinema letterbox or a 4:3 picture, which both fill 3/4. */
const CROP_BELOW = 0.7;

/** The share of some rows or columns, given their mean luma, that lies between bars of equal size. */
export function shareBetweenBars(lines: readonly number[]): number {
  const isLit = (luma: number): boolean => luma > BRIGHTEST_BAR;
  const bar = Math.min(lines.findIndex(isLit), lines.length - 1 - lines.findLastIndex(isLit));
  const share = 1 - (2 * bar) / lines.length;
  return bar > 0 && share >= LEAST_SHARE ? share : 1;
}

/** The area that holds the picture in most frames, if its bars are wide enough to hide transitions. */
export function areaToCropTo(areas: readonly ActiveArea[]): ActiveArea | undefined {
  const usual = (side: keyof ActiveArea): number =>
    quantile(
      areas.map((area) => area[side]),
      0.75,
    );
  const area = { width: usual("width"), height: usual("height") };
  return areas.length > 0 && area.width * area.height < CROP_BELOW ? area : undefined;
}
