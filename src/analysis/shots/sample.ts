import type { Size } from "../../core/geometry.ts";

/** Every source is squeezed to this size, so that one set of thresholds serves all. */
export const FRAME: Size = { width: 256, height: 144 };
/** Averaging blocks of the frame removes noise, and most of the effect of small movements. */
export const THUMBNAIL: Size = { width: 32, height: 18 };
export const CELLS = THUMBNAIL.width * THUMBNAIL.height;

const BLOCK = FRAME.width / THUMBNAIL.width;
const LUMA_BYTES = FRAME.width * FRAME.height;
const BLACK = 16;
const NEUTRAL = 128;

/** What is kept of a decoded frame. Levels count from black, and colour from grey. */
export interface Sample {
  readonly frame: number;
  /** The thumbnail's three planes: luma, then blue and red difference. */
  readonly cells: Float32Array;
  readonly brightness: number;
  /** The standard deviation of the thumbnail's luma. */
  readonly contrast: number;
  /** How abrupt the edges are, from 0 to 1, whatever their contrast. */
  readonly sharpness: number;
  /** The mean luma of each column and each row, which slide when the camera moves. */
  readonly columns: Float32Array;
  readonly rows: Float32Array;
}

/** Measures a `yuv420p` frame of the size `FRAME`. */
export function sampleOf(frame: number, pixels: Uint8Array): Sample {
  const cells = new Float32Array(3 * CELLS);
  const luma = cells.subarray(0, CELLS);
  shrink(pixels, BLOCK, BLACK, luma);
  shrink(pixels.subarray(LUMA_BYTES), BLOCK / 2, NEUTRAL, cells.subarray(CELLS));
  let [total, squares] = [0, 0];
  for (const level of luma) {
    total += level;
    squares += level * level;
  }
  const brightness = total / CELLS;
  const contrast = Math.sqrt(Math.max(0, squares / CELLS - brightness ** 2));
  return { frame, cells, brightness, contrast, sharpness: sharpnessOf(pixels), ...profilesOf(pixels) };
}

function shrink(plane: Uint8Array, block: number, zero: number, cells: Float32Array): void {
  const stride = THUMBNAIL.width * block;
  for (let cell = 0; cell < cells.length; cell++) {
    const corner = (Math.floor(cell / THUMBNAIL.width) * stride + (cell % THUMBNAIL.width)) * block;
    let total = 0;
    for (let row = corner; row < corner + block * stride; row += stride) {
      for (let at = row; at < row + block; at++) total += plane[at] ?? 0;
    }
    cells[cell] = total / (block * block) - zero;
  }
}

function profilesOf(luma: Uint8Array): Pick<Sample, "columns" | "rows"> {
  const { width, height } = FRAME;
  const step = 4;
  const columns = new Float32Array(width);
  const rows = new Float32Array(height);
  for (let x = 0; x < width; x++) {
    let total = 0;
    for (let y = 0; y < height; y += step) total += luma[y * width + x] ?? 0;
    columns[x] = (total * step) / height;
  }
  for (let y = 0; y < height; y++) {
    let total = 0;
    for (let x = 0; x < width; x += step) total += luma[y * width + x] ?? 0;
    rows[y] = (total * step) / width;
  }
  return { columns, rows };
}

/** A sharp edge rises as much in one pixel as in three; a blurred one, a third as much. */
function sharpnessOf(luma: Uint8Array): number {
  const along = (step: number): number => {
    let [near, far] = [0, 1];
    for (let row = FRAME.width; row < LUMA_BYTES - 2 * FRAME.width; row += 3 * FRAME.width) {
      for (let at = row + 1; at < row + FRAME.width - 2; at++) {
        const inner = (luma[at + step] ?? 0) - (luma[at] ?? 0);
        const outer = (luma[at + 2 * step] ?? 0) - (luma[at - step] ?? 0);
        near += inner * inner;
        far += outer * outer;
      }
    }
    return Math.min(1, (3 * near) / far);
  };
  // Movement blurs in one direction only.
  return Math.min(along(1), along(FRAME.width));
}

/** The mean difference between two thumbnails, in levels. */
export function distance(a: Sample, b: Sample): number {
  let total = 0;
  for (let cell = 0; cell < a.cells.length; cell++)
    total += Math.abs((a.cells[cell] ?? 0) - (b.cells[cell] ?? 0));
  return total / CELLS;
}
