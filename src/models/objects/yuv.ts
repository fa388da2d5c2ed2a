import type { Box, Size } from "../../core/geometry.ts";

/** A frame of even size in the working format, `yuv420p`: half the bytes of RGB, and no work for FFmpeg. */
export interface YuvPicture {
  size: Size;
  pixels: Uint8Array;
}

/** Where an array has the first pixel's red, green and blue, and how far on the next pixel and the next row are. */
export interface RgbLayout {
  starts: readonly [red: number, green: number, blue: number];
  pixel: number;
  row: number;
}

/** Rows of red, green and blue bytes. */
export function rgbOf(picture: YuvPicture): Uint8Array {
  const { width, height } = picture.size;
  const rgb = new Uint8Array(3 * width * height);
  writeRgb(picture, rgb, { starts: [0, 1, 2], pixel: 3, row: 3 * width });
  return rgb;
}

/** Sums reach less than this far beyond the levels of a byte. Looking them up spares two branches. */
const HEADROOM = 320;
const CLAMPED = Uint8ClampedArray.from({ length: 256 + 2 * HEADROOM }, (_, index) => index - HEADROOM);

/** Converts by BT.709, to whole levels from 0 to 255. */
export function writeRgb(
  { size: { width, height }, pixels }: YuvPicture,
  target: Uint8Array | Float32Array,
  { starts: [red, green, blue], pixel, row }: RgbLayout,
): void {
  const area = width * height;
  for (let y = 0; y < height; y++) {
    const colourRow = area + (y >> 1) * (width >> 1);
    for (let x = 0, to = y * row; x < width; x++, to += pixel) {
      // In 256ths, as whole numbers are much faster than fractions.
      const luma = 298 * ((pixels[y * width + x] ?? 0) - 16) + 128 + 256 * HEADROOM;
      const u = (pixels[colourRow + (x >> 1)] ?? 0) - 128;
      const v = (pixels[colourRow + (area >> 2) + (x >> 1)] ?? 0) - 128;
      target[to + red] = CLAMPED[(luma + 459 * v) >> 8] ?? 0;
      target[to + green] = CLAMPED[(luma - 55 * u - 136 * v) >> 8] ?? 0;
      target[to + blue] = CLAMPED[(luma + 541 * u) >> 8] ?? 0;
    }
  }
}

/** The part of a picture in a box of even pixels. */
export function croppedPicture({ size, pixels }: YuvPicture, box: Box): YuvPicture {
  const part = new Uint8Array(1.5 * box.width * box.height);
  let [plane, to] = [0, 0];
  for (const shrink of [1, 2, 2]) {
    const [stride, length] = [size.width / shrink, box.width / shrink];
    for (let y = box.y / shrink; y < (box.y + box.height) / shrink; y++, to += length) {
      const from = plane + y * stride + box.x / shrink;
      part.set(pixels.subarray(from, from + length), to);
    }
    plane += (stride * size.height) / shrink;
  }
  return { size: { width: box.width, height: box.height }, pixels: part };
}
