import type { Tensor } from "./model.ts";

/** How many neighbouring weights share a scale. Activations are quantised in the same blocks. */
export const BLOCK_SIZE = 128;
export const ZERO_LEVEL = 128;

export interface QuantisedMatrix {
  /** `[rows, blocks, BLOCK_SIZE]`; a weight is `(level - ZERO_LEVEL) * scale`. */
  levels: Tensor<Uint8Array>;
  /** `[rows, blocks]` */
  scales: Tensor;
  rows: number;
  columns: number;
}

/** Rounds a weight matrix to 8 bits, in the layout of `MatMulNBits`. Axes after the first are flattened. */
export function quantise({ data, shape: [rows = 1] }: Tensor): QuantisedMatrix {
  const columns = data.length / rows;
  const blocks = Math.ceil(columns / BLOCK_SIZE);
  const levels = new Uint8Array(rows * blocks * BLOCK_SIZE).fill(ZERO_LEVEL);
  const scales = new Float32Array(rows * blocks);
  for (let block = 0; block < scales.length; block++) {
    const rowStart = Math.floor(block / blocks) * columns;
    const start = rowStart + (block % blocks) * BLOCK_SIZE;
    const end = Math.min(start + BLOCK_SIZE, rowStart + columns);
    let largest = Number.MIN_VALUE;
    for (let at = start; at < end; at++) largest = Math.max(largest, Math.abs(data[at] ?? 0));
    scales[block] = largest / 127;
    for (let at = start, to = block * BLOCK_SIZE; at < end; at++, to++) {
      levels[to] = ((data[at] ?? 0) / largest) * 127 + ZERO_LEVEL + 0.5;
    }
  }
  return {
    levels: { data: levels, shape: [rows, blocks, BLOCK_SIZE] },
    scales: { data: scales, shape: [rows, blocks] },
    rows,
    columns,
  };
}
