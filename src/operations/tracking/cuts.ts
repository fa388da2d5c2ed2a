import { cutAt, type Range } from "../../core/time.ts";
import type { YuvPicture } from "../../models/objects/yuv.ts";

// Operations see frames that earlier ones have trimmed, retimed and joined, so a source's own shots say
// little about them. A false cut costs them next to nothing, so this errs towards finding one.

const CELL = 16;
const SAMPLE_STEP = 2;
const LEAST_CUT_LEVELS = 2;
/** A cut changes the picture this many times as much as any frame near it, which a flash's two changes do not. */
const CUT_RATIO = 1.5;
const NEAR_FRAMES = 3;

/** The mean level of each small square of a picture. Its colour planes count as further rows. */
export function thumbnailOf({ size: { width }, pixels }: YuvPicture): Float32Array {
  const [columns, rows] = [Math.ceil(width / CELL), pixels.length / width];
  const totals = new Int32Array(columns * Math.ceil(rows / CELL));
  for (let y = 0; y < rows; y += SAMPLE_STEP) {
    const firstCell = Math.floor(y / CELL) * columns;
    for (let x = 0; x < width; x += SAMPLE_STEP) {
      const cell = firstCell + Math.floor(x / CELL);
      totals[cell] = (totals[cell] ?? 0) + (pixels[y * width + x] ?? 0);
    }
  }
  return new Float32Array(totals).map((total) => total / (CELL / SAMPLE_STEP) ** 2);
}

/** In levels, over the whole of two thumbnails and where they differ most. */
export function differenceBetween(a: Float32Array, b: Float32Array): { mean: number; most: number } {
  let [total, most] = [0, 0];
  for (let cell = 0; cell < a.length; cell++) {
    const difference = Math.abs((a[cell] ?? 0) - (b[cell] ?? 0));
    total += difference;
    most = Math.max(most, difference);
  }
  return { mean: total / a.length, most };
}

/** Whether a frame is a cut, given how much each frame differs from the one before, as far as that is known. */
export function isCut(changes: readonly number[], index: number): boolean {
  const before = changes.slice(Math.max(0, index - NEAR_FRAMES), index);
  const after = changes.slice(index + 1, index + 1 + NEAR_FRAMES);
  return (changes[index] ?? 0) >= LEAST_CUT_LEVELS + CUT_RATIO * Math.max(0, ...before, ...after);
}

/** Splits a range at its cuts, given the change on each of its frames. */
export function shotsIn(range: Range, changes: readonly number[]): Range[] {
  return cutAt(
    range,
    changes.flatMap((_, index) => (isCut(changes, index) ? [range.from + index] : [])),
  );
}
