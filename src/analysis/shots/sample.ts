import { centred, type Size, sameSize } from "../../core/geometry.ts";
import { type ActiveArea, shareBetweenBars } from "./bars.ts";

/** Every source is squeezed to this size, so that one set of thresholds serves all. */
export const FRAME: Size = { width: 256, height: 144 };
/** Averaging blocks of the frame removes noise, and most of the effect of small movements. */
export const THUMBNAIL: Size = { width: 32, height: 18 };
export const CELLS: number = THUMBNAIL.width * THUMBNAIL.height;

const { width: WIDTH, height: HEIGHT } = FRAME;
const BLOCK = WIDTH / THUMBNAIL.width;
/** One area of a layout, in cells. */
const AREA: Size = { width: 8, height: 6 };
const BLACK = 16;
const NEUTRAL = 128;
/** A frame with less contrast than this, in levels, shows nothing. */
const BLANK_CONTRAST = 2;

/** What is kept of a decoded frame. */
export interface Sample {
  readonly frame: number;
  /** The thumbnail's three planes: luma counted from black, then two colour differences counted from grey. */
  readonly cells: Float32Array;
  /** The same planes as 4 by 3 areas, within which most movement stays. */
  readonly layout: Float32Array;
  /** The mean and the standard deviation of the thumbnail's luma. */
  readonly brightness: number;
  readonly contrast: number;
  /** The mean square of the rise in luma over three pixels. Movement keeps it; mixing two pictures halves it. */
  readonly detail: number;
  /** How abrupt the edges are, whatever their contrast: a third for the softest, 1 for hard ones, more for fine texture. */
  readonly sharpness: number;
  /** The mean luma of each column and each row, which slide when the camera moves. */
  readonly columns: Float32Array;
  readonly rows: Float32Array;
  /** Set on a keyframe whose GOP was not decoded, because its shot is known to last until the next sample. */
  readonly skipsGop?: boolean;
}

/** Two samples, one straight after the other. */
export interface Step {
  readonly before: Sample;
  readonly after: Sample;
}

/** The steps between some samples, except those over a GOP that was not decoded. */
export function stepsIn(samples: readonly Sample[]): Step[] {
  return samples.flatMap((after, index) => {
    const before = samples[index - 1];
    return before && !before.skipsGop ? { before, after } : [];
  });
}

export function isBlank({ contrast }: Pick<Sample, "contrast">): boolean {
  return contrast < BLANK_CONTRAST;
}

export function activeAreaOf({ columns, rows }: Sample): ActiveArea {
  return { width: shareBetweenBars(columns), height: shareBetweenBars(rows) };
}

/** The size of a whole frame whose active area, less its soft edges, has the size `FRAME`. */
export function sizeAround(active: ActiveArea): Size {
  const side = (length: number, share: number): number =>
    share === 1 ? length : 4 * Math.ceil(length / (share - 2 / length) / 4);
  return { width: side(WIDTH, active.width), height: side(HEIGHT, active.height) };
}

/** The middle of a `yuv420p` frame, of the size `FRAME`. */
export function middleOf(pixels: Buffer, size: Size): Buffer {
  if (sameSize(size, FRAME)) return pixels;
  const { x, y } = centred(FRAME, size);
  const rowsOf = (start: number, shrink: number): Buffer[] =>
    Array.from({ length: HEIGHT / shrink }, (_, row) => {
      const at = start + ((y / shrink + row) * size.width + x) / shrink;
      return pixels.subarray(at, at + WIDTH / shrink);
    });
  const area = size.width * size.height;
  return Buffer.concat([...rowsOf(0, 1), ...rowsOf(area, 2), ...rowsOf(1.25 * area, 2)]);
}

/** Measures a `yuv420p` frame of the size `FRAME`. */
export function sampleOf(frame: number, pixels: Uint8Array): Sample {
  const cells = new Float32Array(3 * CELLS);
  const luma = cells.subarray(0, CELLS);
  shrink(pixels, BLOCK, BLACK, luma);
  shrink(pixels.subarray(WIDTH * HEIGHT), BLOCK / 2, NEUTRAL, cells.subarray(CELLS));
  const across = edgesAlong(pixels, 1);
  const down = edgesAlong(pixels, WIDTH);
  const { brightness, contrast } = spreadOf(luma);
  return {
    frame,
    cells,
    layout: coarsened(cells, AREA),
    brightness,
    contrast,
    detail: across.detail + down.detail,
    // Movement blurs in one direction only.
    sharpness: Math.min(across.sharpness, down.sharpness),
    columns: profile(pixels, WIDTH, 1, HEIGHT, WIDTH),
    rows: profile(pixels, HEIGHT, WIDTH, WIDTH, 1),
  };
}

/** The means of a thumbnail's blocks of cells. */
function coarsened(cells: Float32Array, { width, height }: Size): Float32Array {
  const means = new Float32Array(cells.length / (width * height));
  for (let block = 0, across = THUMBNAIL.width / width; block < means.length; block++) {
    const corner = Math.floor(block / across) * height * THUMBNAIL.width + (block % across) * width;
    let total = 0;
    for (let row = corner; row < corner + height * THUMBNAIL.width; row += THUMBNAIL.width) {
      for (let at = row; at < row + width; at++) total += cells[at] ?? 0;
    }
    means[block] = total / (width * height);
  }
  return means;
}

/** The mean of each block of a plane. It adds four pixels at once, in two 16-bit totals. */
function shrink(plane: Uint8Array, block: number, zero: number, cells: Float32Array): void {
  const view = new DataView(plane.buffer, plane.byteOffset);
  const stride = THUMBNAIL.width * block;
  for (let cell = 0; cell < cells.length; cell++) {
    const corner = (Math.floor(cell / THUMBNAIL.width) * stride + (cell % THUMBNAIL.width)) * block;
    let total = 0;
    for (let row = corner; row < corner + block * stride; row += stride) {
      for (let at = row; at < row + block; at += 4) {
        const pixels = view.getInt32(at, true);
        total += (pixels & 0xff00ff) + ((pixels >>> 8) & 0xff00ff);
      }
    }
    cells[cell] = ((total & 0xffff) + (total >>> 16)) / (block * block) - zero;
  }
}

function spreadOf(levels: Float32Array): Pick<Sample, "brightness" | "contrast"> {
  let total = 0;
  let squares = 0;
  for (const level of levels) {
    total += level;
    squares += level * level;
  }
  const brightness = total / levels.length;
  return { brightness, contrast: Math.sqrt(Math.max(0, squares / levels.length - brightness ** 2)) };
}

/** The means of parallel lines, from every eighth pixel. Steps are in bytes. */
function profile(
  luma: Uint8Array,
  lines: number,
  lineStep: number,
  length: number,
  step: number,
): Float32Array {
  const means = new Float32Array(lines);
  for (let line = 0; line < lines; line++) {
    let total = 0;
    for (let along = BLOCK / 2; along < length; along += BLOCK)
      total += luma[line * lineStep + along * step] ?? 0;
    means[line] = (total * BLOCK) / length;
  }
  return means;
}

/** A sharp edge rises as much in one pixel as in three; a blurred one, a third as much. */
function edgesAlong(luma: Uint8Array, step: number): Pick<Sample, "detail" | "sharpness"> {
  let near = 0;
  let far = 0;
  let count = 0;
  // A stride that is prime to the width visits all columns alike.
  for (let at = WIDTH; at < WIDTH * (HEIGHT - 2); at += 5) {
    if ((at + 2) % WIDTH < 3) continue;
    const inner = (luma[at + step] ?? 0) - (luma[at] ?? 0);
    const outer = (luma[at + 2 * step] ?? 0) - (luma[at - step] ?? 0);
    near += inner * inner;
    far += outer * outer;
    count++;
  }
  return { detail: far / count, sharpness: (3 * near + 1) / (far + 3) };
}
