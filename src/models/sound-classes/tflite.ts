/** A table in a FlatBuffer. Its fields are known by their numbers in the format's schema. */
class Table {
  readonly #file: Buffer;
  readonly #start: number;

  /** `pointer` is where the offset to the table is stored. */
  constructor(file: Buffer, pointer: number) {
    this.#file = file;
    this.#start = pointer + file.readUInt32LE(pointer);
  }

  integer(field: number): number {
    const place = this.#placeOf(field);
    return place === undefined ? 0 : this.#file.readInt32LE(place);
  }

  table(field: number): Table | undefined {
    const place = this.#placeOf(field);
    return place === undefined ? undefined : new Table(this.#file, place);
  }

  tables(field: number): Table[] {
    const { first, count } = this.#vector(field);
    return Array.from({ length: count }, (_, index) => new Table(this.#file, first + 4 * index));
  }

  /** A copy of a vector's items, aligned for any typed array. */
  items(field: number, bytesEach: number): ArrayBuffer {
    const { first, count } = this.#vector(field);
    return new Uint8Array(this.#file.subarray(first, first + count * bytesEach)).buffer;
  }

  #vector(field: number): { first: number; count: number } {
    const place = this.#placeOf(field);
    if (place === undefined) return { first: 0, count: 0 };
    const start = place + this.#file.readUInt32LE(place);
    return { first: start + 4, count: this.#file.readUInt32LE(start) };
  }

  #placeOf(field: number): number | undefined {
    const layout = this.#start - this.#file.readInt32LE(this.#start);
    const entry = 4 + 2 * field;
    const offset = entry < this.#file.readUInt16LE(layout) ? this.#file.readUInt16LE(layout + entry) : 0;
    return offset === 0 ? undefined : this.#start + offset;
  }
}

const MODEL = { operatorCodes: 1, subgraphs: 2, buffers: 4 };
const SUBGRAPH = { tensors: 0, operators: 3 };
const OPERATOR = { code: 0, inputs: 1, outputs: 2 };
const TENSOR = { shape: 0, buffer: 2, quantisation: 4 };
const QUANTISATION = { scales: 2, zeroLevels: 3 };

const KINDS: Record<number, Layer["kind"]> = { 3: "convolution", 4: "depthwise", 9: "dense" };

/** A tensor as the file has it. If it is quantised, a value is `(level - zeroLevel) * scale`. */
export interface StoredTensor {
  shape: number[];
  bytes: ArrayBuffer;
  /** One for each channel, one for all, or none for floats. */
  scales: Float32Array;
  zeroLevel: number;
}

export interface Layer {
  kind: "convolution" | "depthwise" | "dense";
  input: StoredTensor;
  weights: StoredTensor;
  bias: StoredTensor;
  output: StoredTensor;
}

/** The layers of a TensorFlow Lite model that have weights, in the order in which they run. */
export function readLayers(file: Buffer): Layer[] {
  const model = new Table(file, 0);
  const buffers = model.tables(MODEL.buffers);
  // An operator's code is a single byte.
  const kinds = model.tables(MODEL.operatorCodes).map((code) => KINDS[code.integer(0) & 0xff]);
  return model.tables(MODEL.subgraphs).flatMap((graph) => {
    const tensors = graph.tables(SUBGRAPH.tensors).map((tensor) => readTensor(tensor, buffers));
    return graph.tables(SUBGRAPH.operators).flatMap((operator) => {
      const listed = (field: number): (StoredTensor | undefined)[] =>
        Array.from(new Int32Array(operator.items(field, 4)), (index) => tensors[index]);
      const kind = kinds[operator.integer(OPERATOR.code)];
      const [input, weights, bias] = listed(OPERATOR.inputs);
      const [output] = listed(OPERATOR.outputs);
      return kind && input && weights && bias && output ? [{ kind, input, weights, bias, output }] : [];
    });
  });
}

function readTensor(tensor: Table, buffers: readonly Table[]): StoredTensor {
  const nothing = new ArrayBuffer(0);
  const quantisation = tensor.table(TENSOR.quantisation);
  const [zeroLevel = 0] = new BigInt64Array(quantisation?.items(QUANTISATION.zeroLevels, 8) ?? nothing);
  return {
    shape: [...new Int32Array(tensor.items(TENSOR.shape, 4))],
    bytes: buffers[tensor.integer(TENSOR.buffer)]?.items(0, 1) ?? nothing,
    scales: new Float32Array(quantisation?.items(QUANTISATION.scales, 4) ?? nothing),
    zeroLevel: Number(zeroLevel),
  };
}

/** A classifier's file ends in a zip archive whose one entry, uncompressed, lists its classes. */
export function readClassNames(file: Buffer): string[] {
  const header = file.lastIndexOf("PK\x03\x04");
  const start = header + 30 + file.readUInt16LE(header + 26) + file.readUInt16LE(header + 28);
  return file
    .toString("utf8", start, start + file.readUInt32LE(header + 18))
    .trim()
    .split("\n");
}
