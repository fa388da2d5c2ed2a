import { quantile } from "../../core/numbers.ts";
import type { Range } from "../../core/time.ts";
import {
  changesByCell,
  differentPictures,
  LEAST_GRADUAL_CHANGE,
  layoutGap,
  SAME_TONES,
  toneMatch,
} from "./compare.ts";
import { isBlank, type Sample, sampleAt } from "./sample.ts";

/** Whatever passes the lens is gone within this time. */
const PASSING_SECONDS = 2;

/** Whether another picture takes the place of the first over some frames, all across the frame and for good. */
export function replacesPicture(samples: readonly Sample[], { from, to }: Range, fps: number): boolean {
  const [first, last] = [sampleAt(samples, from), sampleAt(samples, to)];
  if (!first || !last || isBlank(first) || isBlank(last)) return false;
  const change = layoutGap(first, last);
  // A line that sweeps over the picture, as in a chart, leaves most of it as it was.
  if (quantile(changesByCell(first, last), 0.5) < LEAST_GRADUAL_CHANGE) return false;
  const returns = samples.some((other) => {
    const away = Math.max(from - other.frame, other.frame - to);
    if (away <= 0 || away > PASSING_SECONDS * fps) return false;
    const twin = other.frame < from ? last : first;
    return layoutGap(other, twin) < change / 2 && toneMatch(other, twin) > SAME_TONES;
  });
  return !returns && differentPictures(first, last);
}
