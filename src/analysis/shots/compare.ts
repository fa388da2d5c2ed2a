import { memo } from "../../core/memo.ts";
import { eachFrame } from "../../core/time.ts";
import { CELLS, type Sample, THUMBNAIL } from "./sample.ts";

const { width: WIDTH, height: HEIGHT } = THUMBNAIL;
/** How far the whole picture may move between two samples, in cells. */
const REACH = { x: 12, y: 6 };
/** Parts of this size may each move one cell further. */
const PART = { width: 4, height: 3 };

interface Offset {
  x: number;
  y: number;
}

/** Every move within reach, the smallest first. The smaller its overlap, the likelier a match by chance. */
const MOVES = eachFrame({ from: -REACH.y, to: REACH.y + 1 }, (y) =>
  eachFrame({ from: -REACH.x, to: REACH.x + 1 }, (x) => ({
    x,
    y,
    area: overlapAt({ x, y }, 0),
    handicap: 1 + Math.abs(x) / WIDTH + Math.abs(y) / HEIGHT,
  })),
)
  .flat()
  .sort((a, b) => a.handicap - b.handicap);

type Comparison = (a: Sample, b: Sample) => number;

/** The mean difference between two thumbnails, in levels of luma and colour together. */
export const distance: Comparison = remembered(meanDifference);
/** What is left of `distance` once the camera and the things in view have been allowed to move. */
export const unexplained: Comparison = remembered(differenceAfterMoving);
/** How well the outlines in two thumbnails agree at their best offset, up to 1, however they are lit. */
export const resemblance: Comparison = remembered(bestAgreement);

/** Stretches overlap, and are judged again when skipped frames are put in. */
function remembered(compare: Comparison): Comparison {
  const results = new WeakMap<Sample, Map<number, number>>();
  return (a, b) =>
    memo(
      memo(results, a, () => new Map()),
      b.frame,
      () => compare(a, b),
    );
}

function meanDifference({ cells: a }: Sample, { cells: b }: Sample): number {
  let total = 0;
  for (let cell = 0; cell < a.length; cell++) total += Math.abs((a[cell] ?? 0) - (b[cell] ?? 0));
  return total / CELLS;
}

function differenceAfterMoving(a: Sample, b: Sample): number {
  const camera = bestOffset(a.cells, b.cells);
  const area = overlapAt(camera, 0);
  let total = 0;
  let cells = 0;
  for (let top = area.top; top + PART.height <= area.bottom; top += PART.height) {
    for (let left = area.left; left + PART.width <= area.right; left += PART.width) {
      const part = { left, top, right: left + PART.width, bottom: top + PART.height };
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
  const [first, second] = [outlines(a.cells), outlines(b.cells)];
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

/** Each cell's luma against that of its neighbours, compressed so that a few strong edges do not decide. */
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

function bestOffset(a: Float32Array, b: Float32Array): Offset {
  let best: Offset = { x: 0, y: 0 };
  let least = Infinity;
  for (const move of MOVES) {
    const cost = move.handicap * difference(a, b, move.area, move, 3, least / move.handicap);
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
