// Vectors as compact, plain JSON. Those of a whole library are held in memory.
import { clamp, dot } from "../../core/numbers.ts";
import { largestIn } from "../../models/onnx/quantise.ts";
import { meanVector, WIDTH } from "../../models/sight/shapes.ts";

/** A vector is these signed bytes, in base64, times `step`. */
export interface PackedVector {
  readonly levels: string;
  readonly step: number;
}

/** Vectors that are much alike. Each is the mean, plus its offsets times its own step. */
export interface PackedGroup {
  readonly mean: PackedVector;
  /** In base64, two bits for each place of each vector, lowest first, that pick one of `OFFSETS`. */
  readonly offsets: string;
  readonly steps: readonly number[];
}

/** With one bit for a place, a search finds less; with three, no more. */
export const OFFSETS: readonly number[] = [-3, -1, 1, 3];

export function packVector(vector: Float32Array): PackedVector {
  const step = largestIn(vector, 0, vector.length) / 127;
  const levels = Int8Array.from(vector, (value) => Math.round(value / step));
  return { levels: Buffer.from(levels.buffer).toString("base64"), step };
}

export function levelsOf({ levels }: PackedVector): Int8Array {
  return new Int8Array(Buffer.from(levels, "base64"));
}

export function unpackVector(packed: PackedVector): Float32Array {
  return new Float32Array(levelsOf(packed)).map((level) => level * packed.step);
}

export function packGroup(vectors: readonly Float32Array[]): PackedGroup {
  const mean = meanVector(vectors);
  const bytes = Buffer.alloc((vectors.length * WIDTH) / 4);
  const steps = vectors.map((vector, index) => {
    const offset = vector.map((value, at) => value - (mean[at] ?? 0));
    const energy = dot(offset, offset);
    if (energy === 0) return 0;
    const spread = Math.sqrt(energy / WIDTH);
    const rounded = offset.map((value, at) => {
      const [code, byte] = [clamp(Math.floor(value / spread) + 2, 0, 3), (index * WIDTH + at) >> 2];
      bytes[byte] = (bytes[byte] ?? 0) | (code << (2 * (at % 4)));
      return OFFSETS[code] ?? 0;
    });
    // This keeps the offset's length in its own direction, so that its dot products are right on average.
    return energy / dot(offset, rounded);
  });
  return { mean: packVector(mean), offsets: bytes.toString("base64"), steps };
}
