import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import { Parser } from "pickleparser";
import { messageOf } from "../../core/problem.ts";
import type { Weights } from "../onnx/layers.ts";
import { unusableModel } from "../onnx/model.ts";

/** What PyTorch pickles for a tensor: the arguments that would rebuild it. */
interface Pickled {
  args: [storage: [tag: string, type: unknown, key: string], offset: number, shape: number[]];
}

/** The float32 tensors of a PyTorch state dict, which is a pickle in a zip file. Nothing in it is run. */
export function readCheckpoint(path: string): Weights {
  try {
    const files = unzipSync(readFileSync(path));
    const parser = new Parser({
      nameResolver: {
        resolve:
          () =>
          (...args: unknown[]) => ({ args }),
      },
      persistentResolver: { resolve: (storage) => storage },
    });
    const tensors = parser.parse<Record<string, Pickled>>(files["archive/data.pkl"] ?? new Uint8Array());
    return {
      has: (name) => name in tensors,
      tensor(name) {
        const [storage, offset = 0, shape = []] = tensors[name]?.args ?? [];
        const bytes = files[`archive/data/${storage?.[2]}`];
        if (!bytes) throw unusableModel(path, `It has no tensor named ${name}.`);
        const length = shape.reduce((product, size) => product * size, 1);
        return { shape, data: new Float32Array(bytes.slice().buffer).subarray(offset, offset + length) };
      },
    };
  } catch (error) {
    throw unusableModel(path, messageOf(error));
  }
}
