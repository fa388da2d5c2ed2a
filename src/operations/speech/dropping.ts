import { lengthOf, type Range } from "../../core/time.ts";
import { keeping } from "../../core/time-map.ts";
import { retime } from "../strip/retime.ts";
import { type Strip, wholeOf } from "../strip/strip.ts";

/** A strip without some of its frames. */
export function dropping(strip: Strip, dropped: readonly Range[]): Strip {
  return dropped.length === 0 ? strip : retime(strip, keeping(gapsBetween(dropped, wholeOf(strip))));
}

/** The parts of `whole` that lie in none of the ranges, which may overlap and come in any order. */
export function gapsBetween(ranges: readonly Range[], whole: Range): Range[] {
  const gaps: Range[] = [];
  let from = whole.from;
  for (const range of ranges.toSorted((a, b) => a.from - b.from)) {
    gaps.push({ from, to: Math.min(range.from, whole.to) });
    from = Math.max(from, range.to);
  }
  return [...gaps, { from, to: whole.to }].filter((gap) => lengthOf(gap) > 0);
}
