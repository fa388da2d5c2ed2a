import { memo } from "../../core/memo.ts";
import { ABSENT, type Value } from "./graph.ts";
import { Network } from "./layers.ts";
import type { Tensor } from "./model.ts";
import { largestIn, ZERO_LEVEL } from "./quantise.ts";

/** How many neighbouring values are mixed. Every width must be a multiple of it. */
const BLOCK = 64;
/** With weights of 7 bits, a sum of two products fits the 16 bits that x64 without VNNI adds them in. */
const TOP_WEIGHT = 63;
const TOP_INPUT = 127;

/**
 * A network whose int8 products have one scale for each whole row, so that they run on the plain integer
 * kernels, at twice the speed of products in blocks. One outlier would leave the rest of its row few levels,
 * so inputs and weights are first mixed by a Hadamard transform, which leaves their product as it was.
 */
export class RowwiseNetwork extends Network {
  readonly #mixer = this.constant({ data: mix(identity()), shape: [BLOCK, BLOCK] });
  readonly #zero = this.constant({ data: Uint8Array.of(ZERO_LEVEL), shape: [] });
  readonly #rounded = new Map<Value, { levels: Value; steps: Value }>();

  override product(input: Value, matrix: Tensor, bias: Value = ABSENT): Value {
    const { levels, steps } = memo(this.#rounded, input, () => this.#round(input));
    const weights = roundWeights(matrix);
    const product = this.op("com.microsoft.MatMulIntegerToFloat", [
      levels,
      this.constant(weights.levels),
      // The transform was applied twice, and each time made the values √BLOCK times as large.
      this.scalar(1 / BLOCK),
      this.constant(weights.steps),
      this.#zero,
    ]);
    const scaled = this.op("Mul", [product, steps]);
    return bias === ABSENT ? scaled : this.op("Add", [scaled, bias]);
  }

  #round(input: Value): { levels: Value; steps: Value } {
    const blocks = this.op("MatMul", [this.reshape(input, -1, BLOCK), this.#mixer]);
    // A slice to a computed end hides the rank. To plan its memory, ONNX Runtime compares each value of known
    // rank with every earlier one, which would add seconds to each load.
    const end = this.reshape(this.op("Size", [input]), 1);
    const mixed = this.op("Reshape", [
      blocks,
      this.op("Slice", [this.op("Shape", [input]), this.integers(0), end]),
    ]);
    const largest = this.op("ReduceMax", [this.op("Abs", [mixed]), this.integers(-1)]);
    const steps = this.op("Div", [this.op("Max", [largest, this.scalar(1e-9)]), this.scalar(TOP_INPUT)]);
    return {
      steps,
      levels: this.op("QuantizeLinear", [this.op("Div", [mixed, steps]), this.scalar(1), this.#zero]),
    };
  }
}

/** A matrix, mixed, rounded and transposed, with the size of a level in each of its rows. */
function roundWeights({ data, shape: [rows = 1] }: Tensor): { levels: Tensor<Int8Array>; steps: Tensor } {
  const columns = data.length / rows;
  const levels = new Int8Array(data.length);
  const steps = new Float32Array(rows).map((_, row) => {
    const mixed = mix(data.slice(row * columns, (row + 1) * columns));
    const step = largestIn(mixed, 0, columns) / TOP_WEIGHT;
    for (let column = 0; column < columns; column++) {
      levels[column * rows + row] = Math.floor((mixed[column] ?? 0) / step + 0.5);
    }
    return step;
  });
  return { levels: { data: levels, shape: [columns, rows] }, steps: { data: steps, shape: [rows] } };
}

/** The fast Walsh-Hadamard transform of each block, in place. */
function mix(values: Float32Array): Float32Array {
  for (let span = 1; span < BLOCK; span *= 2) {
    for (let first = 0; first < values.length; first += 2 * span) {
      for (let at = first; at < first + span; at++) {
        const left = values[at] ?? 0;
        const right = values[at + span] ?? 0;
        values[at] = left + right;
        values[at + span] = left - right;
      }
    }
  }
  return values;
}

function identity(): Float32Array {
  return new Float32Array(BLOCK * BLOCK).map((_, at) => (at % (BLOCK + 1) === 0 ? 1 : 0));
}
