import type { Size } from "../../core/geometry.ts";

/** A frame of even size in the working format, `yuv420p`: half the bytes of RGB, and no work for FFmpeg. */
export interface YuvPicture {
  size: Size;
  pixels: Uint8Array;
}

/** Rows of red, green and blue bytes, by BT.709. */
export function rgbOf({ size: { width, height }, pixels }: YuvPicture): Uint8Array {
  const area = width * height;
  const rgb = new Uint8ClampedArray(3 * area);
  for (let y = 0, at = 0; y < height; y++) {
    const colourRow = area + (y >> 1) * (width >> 1);
    for (let x = 0; x < width; x++, at++) {
      // In 256ths, as whole numbers are clamped much faster than fractions.
      const luma = 298 * ((pixels[at] ?? 0) - 16) + 128;
      const blue = (pixels[colourRow + (x >> 1)] ?? 0) - 128;
      const red = (pixels[colourRow + (area >> 2) + (x >> 1)] ?? 0) - 128;
      rgb[3 * at] = (luma + 459 * red) >> 8;
      rgb[3 * at + 1] = (luma - 55 * blue - 136 * red) >> 8;
      rgb[3 * at + 2] = (luma + 541 * blue) >> 8;
    }
  }
  return new Uint8Array(rgb.buffer);
}
