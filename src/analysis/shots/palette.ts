import { mean } from "../../core/numbers.ts";
import { CELLS, type Sample } from "./sample.ts";

/** Lighting changes luma more readily than colour. */
const LUMA_WEIGHT = 0.3;
/** Every fifth cell of one picture is looked for in the other. */
const STRIDE = 5;

/** How far apart two pictures' colours are, in levels, wherever in the frame they lie. Movement changes it little. */
export function paletteGap({ cells: a }: Sample, { cells: b }: Sample): number {
  const [first, second] = [a.slice(0, CELLS).sort(), b.slice(0, CELLS).sort()];
  const tones = mean(first.map((level, rank) => Math.abs(level - (second[rank] ?? 0))));
  // These weights separated the benchmark's shots best.
  return (nearestColourGap(a, b) + nearestColourGap(b, a)) ** 0.7 * (tones + 1) ** 0.3;
}

/** The mean distance from a colour in `a` to the nearest in `b`. */
function nearestColourGap(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let cell = 0; cell < CELLS; cell += STRIDE) {
    const [y = 0, u = 0, v = 0] = [a[cell], a[cell + CELLS], a[cell + 2 * CELLS]];
    let nearest = Infinity;
    for (let other = 0; other < CELLS; other++) {
      const gap =
        LUMA_WEIGHT * Math.abs(y - (b[other] ?? 0)) +
        Math.abs(u - (b[other + CELLS] ?? 0)) +
        Math.abs(v - (b[other + 2 * CELLS] ?? 0));
      if (gap < nearest) nearest = gap;
    }
    total += nearest;
  }
  return total / Math.ceil(CELLS / STRIDE);
}
