import type { Size } from "../../core/geometry.ts";
import { mean } from "../../core/numbers.ts";

/** Every picture is squeezed to this size, as it was in training. */
export const PICTURE: Size = { width: 224, height: 224 };
/** A picture is also described in regions, this many across and as many down. */
export const REGIONS_A_SIDE = 3;
export const REGIONS = REGIONS_A_SIDE ** 2;
/** Every text is cut or padded to this many tokens. */
export const TEXT_TOKENS = 64;
/** How many numbers a vector has. */
export const WIDTH = 768;

/** Vectors that lie end to end, one by one. */
export function vectorsIn(values: Float32Array): Float32Array[] {
  return Array.from({ length: values.length / WIDTH }, (_, at) => values.slice(at * WIDTH, (at + 1) * WIDTH));
}

export function meanVector(vectors: readonly Float32Array[]): Float32Array {
  return new Float32Array(WIDTH).map((_, at) => mean(vectors.map((vector) => vector[at] ?? 0)));
}
