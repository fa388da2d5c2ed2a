import type { Size } from "../../core/geometry.ts";
import type { Tensor } from "../onnx/model.ts";

/** DETR's transformer sees a picture as square cells of this many pixels, each a vector of this width. */
export const CELL = 32;
export const WIDTH = 256;

/** Each cell's row and then its column, as sines and cosines of many wavelengths. */
export function positionsFor(size: Size): Tensor {
  const [rows, columns] = [Math.ceil(size.height / CELL), Math.ceil(size.width / CELL)];
  const wavesAlong = (count: number): Float32Array[] =>
    Array.from({ length: count }, (_, place) =>
      new Float32Array(WIDTH / 2).map((_, axis) => {
        const angle = (2 * Math.PI * (place + 1)) / count / 10_000 ** ((4 * Math.floor(axis / 2)) / WIDTH);
        return axis % 2 === 0 ? Math.sin(angle) : Math.cos(angle);
      }),
    );
  const data = new Float32Array(rows * columns * WIDTH);
  const across = wavesAlong(columns);
  for (const [row, rowWaves] of wavesAlong(rows).entries()) {
    for (const [column, columnWaves] of across.entries()) {
      data.set(rowWaves, (row * columns + column) * WIDTH);
      data.set(columnWaves, (row * columns + column + 0.5) * WIDTH);
    }
  }
  return { data, shape: [1, rows * columns, WIDTH] };
}
