import type { Tensor } from "./model.ts";

export const ZERO_LEVEL = 128;

export interface QuantisedMatrix {
  /** `[rows, blocks, blockSize]`; a weight is `(level - ZERO_LEVEL) * scale`. */
  levels: Tensor<Uint8Array>;
  /** `[rows, blocks]` */
  scales: Tensor;
  /** How many neighbouring weights share a scale. Activations are quantised in the same blocks. */
  blockSize: number;
  rows: number;
  columns: number;
}

/** Rounds a weight matrix to 8 bits, in the layout of `MatMulNBits`. Axes after the first are flattened. */
export function quantise({ data, shape: [rows = 1] }: Tensor): QuantisedMatrix {
  const columns = data.length / rows;
  // Larger blocks are quicker, unless they need padding.
  const blockSize = columns % 256 === 0 ? 256 : 128;
  const blocks = Math.ceil(columns / blockSize);
  const levels = new Uint8Array(rows * blocks * blockSize).fill(ZERO_LEVEL);
  const scales = new Float32Array(rows * blocks);
  for (let block = 0; block < scales.length; block++) {
    const rowStart = Math.floor(block / blocks) * columns;
    const start = rowStart + (block % blocks) * blockSize;
    const end = Math.min(start + blockSize, rowStart + columns);
    const largest = largestIn(data, start, end);
    scales[block] = largest / 127;
    for (let at = start, to = block * blockSize; at < end; at++, to++) {
      levels[to] = ((data[at] ?? 0) / largest) * 127 + ZERO_LEVEL + 0.5;
    }
  }
  return {
    levels: { data: levels, shape: [rows, blocks, blockSize] },
    scales: { data: scales, shape: [rows, blocks] },
    blockSize,
    rows,
    columns,
  };
}

/** The largest magnitude in a range, and never 0. */
export function largestIn(data: Float32Array, start: number, end: number): number {
  let largest = 1e-30;
  for (let at = start; at < end; at++) largest = Math.max(largest, Math.abs(data[at] ?? 0));
  return largest;
}
