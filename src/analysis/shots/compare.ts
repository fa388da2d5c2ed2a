import { eachFrame } from "../../core/time.ts";
import { CELLS, perPair, perSample, type Sample, THUMBNAIL } from "./sample.ts";

const { width: WIDTH, height: HEIGHT } = THUMBNAIL;
/** How far the whole picture may move between two samples, in cells. */
const REACH = { x: 12, y: 6 };
/** Each block of this size may move one cell more than the whole picture does. */
const BLOCK = { width: 4, height: 3 };

/** Pictures that resemble each other this much show the same view, perhaps lit differently. */
export const SAME_PICTURE = 0.8;
/** Pictures whose `toneMatch` is higher may be one that has moved a little, been zoomed or been shaded. */
export const SAME_TONES = 0.5;
/** The ends of a dissolve or a wipe differ by this many levels, and resemble each other no more than this. */
export const LEAST_GRADUAL_CHANGE = 10;
const MOST_RESEMBLANCE = 0.6;
/** Their layouts differ by this many, which is far quicker to check. */
export const LEAST_LAYOUT_CHANGE = 4;

const outlinesOf = perSample(({ cells }) => outlines(cells));

interface Offset {
  x: number;
  y: number;
}

/** Every offset within reach, the smallest first. Large ones pay a penalty, as a small overlap may match by chance. */
const OFFSETS = eachFrame({ from: -REACH.y, to: REACH.y + 1 }, (y) =>
  eachFrame({ from: -REACH.x, to: REACH.x + 1 }, (x) => ({
    x,
    y,
    area: overlapAt({ x, y }, 0),
    penalty: 1 + Math.abs(x) / WIDTH + Math.abs(y) / HEIGHT,
  })),
)
  .flat()
  .sort((a, b) => a.penalty - b.penalty);

type Comparison = (a: Sample, b: Sample) => number;

/** The mean difference between two thumbnails, in levels of luma and colour together. */
export const distance: Comparison = perPair((a, b) => meanDifference(a.cells, b.cells));
/** The difference that is left after motion compensation. */
export const unexplained: Comparison = perPair(differenceAfterMoving);
/** The correlation of two thumbnails' outlines at their best offset, up to 1. Lighting hardly changes it. */
export const resemblance: Comparison = perPair(bestAgreement);

/** The mean difference between two layouts, in levels of luma and colour together. */
export function layoutGap(a: Sample, b: Sample): number {
  return meanDifference(a.layout, b.layout);
}

/** How much each cell differs, in levels of luma and colour together. */
export function changesByCell({ cells: a }: Sample, { cells: b }: Sample): Float32Array {
  const byCell = new Float32Array(CELLS);
  for (let cell = 0; cell < CELLS; cell++) {
    let total = 0;
    for (let at = cell; at < a.length; at += CELLS) total += Math.abs((a[at] ?? 0) - (b[at] ?? 0));
    byCell[cell] = total;
  }
  return byCell;
}

/** Whether the two ends of a gradual change are different pictures, and not one that has moved or been relit. */
export function differentPictures(a: Sample, b: Sample): boolean {
  return unexplained(a, b) >= LEAST_GRADUAL_CHANGE && resemblance(a, b) <= MOST_RESEMBLANCE;
}

/** The correlation of two thumbnails' luma, up to 1. Neither lighting nor a little movement lowers it much. */
export function toneMatch(a: Sample, b: Sample): number {
  let total = 0;
  for (let cell = 0; cell < CELLS; cell++) total += (a.cells[cell] ?? 0) * (b.cells[cell] ?? 0);
  return (total / CELLS - a.brightness * b.brightness) / (a.contrast * b.contrast);
}

function meanDifference(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let cell = 0; cell < a.length; cell++) total += Math.abs((a[cell] ?? 0) - (b[cell] ?? 0));
  return total / (a.length / 3);
}

function differenceAfterMoving(a: Sample, b: Sample): number {
  const camera = globalShift(a, b);
  const area = overlapAt(camera, 0);
  let total = 0;
  let cells = 0;
  for (let top = area.top; top + BLOCK.height <= area.bottom; top += BLOCK.height) {
    for (let left = area.left; left + BLOCK.width <= area.right; left += BLOCK.width) {
      const part = { left, top, right: left + BLOCK.width, bottom: top + BLOCK.height };
      let least = Infinity;
      for (let y = camera.y - 1; y <= camera.y + 1; y++) {
        for (let x = camera.x - 1; x <= camera.x + 1; x++) {
          if (left + x < 0 || part.right + x > WIDTH || top + y < 0 || part.bottom + y > HEIGHT) continue;
          least = Math.min(least, difference(a.cells, b.cells, part, { x, y }, 1, least));
        }
      }
      total += least;
      cells++;
    }
  }
  return total / cells;
}

function bestAgreement(a: Sample, b: Sample): number {
  const [first, second] = [outlinesOf(a), outlinesOf(b)];
  let best = 0;
  for (let y = -REACH.y; y <= REACH.y; y++) {
    for (let x = -REACH.x; x <= REACH.x; x++) {
      const { left, right, top, bottom } = overlapAt({ x, y }, 1);
      let both = 0;
      let ones = 1;
      let others = 1;
      for (let row = top; row < bottom; row++) {
        for (let at = row * WIDTH + left; at < row * WIDTH + right; at++) {
          const one = first[at] ?? 0;
          const other = second[at + y * WIDTH + x] ?? 0;
          both += one * other;
          ones += one * one;
          others += other * other;
        }
      }
      best = Math.max(best, both / Math.sqrt(ones * others));
    }
  }
  return best;
}

/** The Laplacian of the luma, under a square root so that a few strong edges do not dominate. */
function outlines(cells: Float32Array): Float32Array {
  const level = (at: number): number => cells[at] ?? 0;
  const result = new Float32Array(CELLS);
  for (let at = WIDTH; at < CELLS - WIDTH; at++) {
    const rise = 4 * level(at) - level(at - 1) - level(at + 1) - level(at - WIDTH) - level(at + WIDTH);
    result[at] = Math.sign(rise) * Math.sqrt(Math.abs(rise));
  }
  // Black bars draw lines from side to side, which every shot of a film would have in common.
  for (let row = 0; row < HEIGHT; row++) removeMean(result, row * WIDTH + 1, 1, WIDTH - 2);
  for (let column = 0; column < WIDTH; column++) removeMean(result, WIDTH + column, WIDTH, HEIGHT - 2);
  return result;
}

function removeMean(values: Float32Array, first: number, step: number, count: number): void {
  const end = first + step * count;
  let total = 0;
  for (let at = first; at < end; at += step) total += values[at] ?? 0;
  for (let at = first; at < end; at += step) values[at] = (values[at] ?? 0) - total / count;
}

/** How far the whole picture has moved from one sample to another, in cells. */
export function globalShift({ cells: a }: Sample, { cells: b }: Sample): Offset {
  let best: Offset = { x: 0, y: 0 };
  let least = Infinity;
  for (const move of OFFSETS) {
    const cost = move.penalty * difference(a, b, move.area, move, 3, least / move.penalty);
    if (cost < least) [best, least] = [move, cost];
  }
  return best;
}

interface Area {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** The cells that stay in view after a move, less a margin. */
function overlapAt({ x, y }: Offset, margin: number): Area {
  return {
    left: Math.max(0, -x) + margin,
    right: Math.min(WIDTH, WIDTH - x) - margin,
    top: Math.max(0, -y) + margin,
    bottom: Math.min(HEIGHT, HEIGHT - y) - margin,
  };
}

/** The mean over an area, or Infinity as soon as it is sure to pass `limit`. */
function difference(
  a: Float32Array,
  b: Float32Array,
  area: Area,
  { x, y }: Offset,
  rowStep: number,
  limit: number,
): number {
  const { left, right, top, bottom } = area;
  const count = (right - left) * Math.ceil((bottom - top) / rowStep);
  const moved = y * WIDTH + x;
  let total = 0;
  for (let plane = 0; plane < a.length; plane += CELLS) {
    for (let row = plane + top * WIDTH; row < plane + bottom * WIDTH; row += rowStep * WIDTH) {
      for (let at = row + left; at < row + right; at++)
        total += Math.abs((a[at] ?? 0) - (b[at + moved] ?? 0));
      if (total > limit * count) return Infinity;
    }
  }
  return total / count;
}
