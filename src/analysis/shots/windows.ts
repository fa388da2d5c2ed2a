import { firstIndex } from "../../core/numbers.ts";
import { holds, type Range } from "../../core/time.ts";
import { LEAST_LAYOUT_CHANGE, layoutGap } from "./compare.ts";
import { isBlank, type Sample } from "./sample.ts";

/** The lengths that are tried. Longer transitions are found by their middle part. */
const LENGTHS_IN_SECONDS = [0.2, 0.3, 0.45, 0.65, 0.9, 1.3, 2, 3];

/** Some samples in a row, which may hold a gradual transition. */
export interface Window {
  readonly first: Sample;
  readonly middle: Sample;
  readonly last: Sample;
}

/** The windows of each length around the samples in a range, if the picture's layout changes from one end to the other. */
export function windowsIn(samples: readonly Sample[], middles: Range, fps: number): Window[] {
  const windows: Window[] = [];
  for (const seconds of LENGTHS_IN_SECONDS) {
    const reach = Math.max(2, (seconds * fps) / 2);
    let [low, high] = [-1, 0];
    for (const middle of samples) {
      if (!holds(middles, middle.frame)) continue;
      while ((samples[low + 1]?.frame ?? Infinity) <= middle.frame - reach) low++;
      while ((samples[high]?.frame ?? Infinity) < middle.frame + reach) high++;
      const [first, last] = [samples[low], samples[high]];
      if (!first || !last || high - low < 3 || isBlank(first) || isBlank(last)) continue;
      if (layoutGap(first, last) >= LEAST_LAYOUT_CHANGE) windows.push({ first, middle, last });
    }
  }
  return windows;
}

/** The samples between a window's ends. */
export function inside({ first, last }: Window, samples: readonly Sample[]): Sample[] {
  return samples.slice(
    firstIndex(samples, ({ frame }) => frame > first.frame),
    firstIndex(samples, ({ frame }) => frame >= last.frame),
  );
}
