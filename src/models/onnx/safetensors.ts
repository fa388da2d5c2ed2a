import { closeSync, openSync, readSync, statSync } from "node:fs";
import { z } from "zod";
import { messageOf } from "../../core/problem.ts";
import { type Tensor, unusableModel } from "./model.ts";

const Entry = z.object({
  dtype: z.string(),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int(), z.int()]),
});

const LENGTH_BYTES = 8;

/** A `.safetensors` file. Tensors are read one at a time, so the whole file is never in memory. */
export class Safetensors {
  readonly #path: string;
  readonly #header: Record<string, unknown>;
  readonly #dataStart: number;

  constructor(path: string) {
    this.#path = path;
    const headerLength = Number(new DataView(this.#read(0, LENGTH_BYTES)).getBigUint64(0, true));
    const header = Buffer.from(this.#read(LENGTH_BYTES, headerLength)).toString();
    this.#dataStart = LENGTH_BYTES + headerLength;
    try {
      this.#header = z.record(z.string(), z.unknown()).parse(JSON.parse(header));
    } catch (error) {
      throw unusableModel(path, messageOf(error));
    }
  }

  has(name: string): boolean {
    return name in this.#header;
  }

  /** Half-precision tensors are widened to float32. */
  tensor(name: string): Tensor {
    const entry = Entry.safeParse(this.#header[name]).data;
    if (!entry) throw unusableModel(this.#path, `It has no tensor named ${name}.`);
    const { dtype, shape, data_offsets: offsets } = entry;
    const bytes = this.#read(this.#dataStart + offsets[0], offsets[1] - offsets[0]);
    if (dtype === "F32") return { shape, data: new Float32Array(bytes) };
    if (dtype === "F16") return { shape, data: widen(new Uint16Array(bytes)) };
    if (dtype !== "BF16") throw unusableModel(this.#path, `${name} holds ${dtype}, not floats.`);
    const widened = new Uint32Array(new Uint16Array(bytes)).map((bits) => bits << 16);
    return { shape, data: new Float32Array(widened.buffer) };
  }

  #read(position: number, length: number): ArrayBuffer {
    if (position + length > statSync(this.#path).size) throw unusableModel(this.#path, "It is cut short.");
    const bytes = new Uint8Array(length);
    const file = openSync(this.#path, "r");
    try {
      readSync(file, bytes, 0, length, position);
    } finally {
      closeSync(file);
    }
    return bytes.buffer;
  }
}

/** By table, as a large model has hundreds of millions. */
function widen(halves: Uint16Array): Float32Array {
  const table = new Float32Array(2 ** 16).map((_, bits) => fromHalf(bits));
  const floats = new Float32Array(halves.length);
  for (let at = 0; at < halves.length; at++) floats[at] = table[halves[at] ?? 0] ?? 0;
  return floats;
}

function fromHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return (sign * (exponent ? (1024 + fraction) * (1 << (exponent - 1)) : fraction)) / 2 ** 24;
}
