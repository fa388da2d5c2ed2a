import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { unwatched } from "../../src/core/task.ts";
import { Network } from "../../src/models/onnx/layers.ts";
import { openModel } from "../../src/models/onnx/model.ts";
import { Safetensors } from "../../src/models/onnx/safetensors.ts";
import { ensureOnnxRuntime } from "../../src/models/onnx-runtime.ts";
import { readSettings } from "../../src/runtime/settings.ts";
import { scratchFolder } from "../support/folders.ts";

const onnxRuntime = await ensureOnnxRuntime(readSettings(), unwatched());

function safetensorsBytes(tensors: Record<string, [string, number[], Float32Array | Uint16Array]>) {
  let offset = 0;
  const entries = Object.entries(tensors).map(([name, [dtype, shape, data]]) => {
    offset += data.byteLength;
    return [name, { dtype, shape, data_offsets: [offset - data.byteLength, offset] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const data = Object.values(tensors).map(([, , { buffer }]) => Buffer.from(buffer));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, ...data]);
}

function saved(bytes: Buffer) {
  const path = join(scratchFolder(), "model");
  writeFileSync(path, bytes);
  return path;
}

const wave = (length: number, step: number) => Float32Array.from({ length }, (_, at) => Math.sin(at * step));

test.each([200, 384])("an int8 layer over %i columns is within 1% of exact arithmetic", async (columns) => {
  const [weight, bias, input] = [wave(5 * columns, 0.71), wave(5, 1), wave(columns, 0.7)];
  const file = safetensorsBytes({
    "fc.weight": ["F32", [5, columns], weight],
    "fc.bias": ["F32", [5], bias],
  });
  const net = new Network(new Safetensors(saved(file)));
  net.output("y", net.linear(net.input("x", "float32", ["rows", columns]), "fc"));
  const model = await openModel(onnxRuntime, net.toBytes());

  const { data, shape } = (await model.run({ x: { data: input, shape: [1, columns] } })).floats("y");

  const exact = bias.map((start, row) =>
    input.reduce((sum, x, at) => sum + x * weight[row * columns + at], start),
  );
  expect(shape).toEqual([1, 5]);
  const errors = exact.map((value, row) => Math.abs(value - data[row]));
  expect(Math.max(...errors)).toBeLessThan(0.01 * Math.max(...exact.map(Math.abs)));
});

test("half-precision tensors are widened", () => {
  const file = safetensorsBytes({
    half: ["F16", [4], Uint16Array.of(0x3c00, 0xc100, 0x0001, 0x7bff)],
    brain: ["BF16", [2], Uint16Array.of(0x3f80, 0xc020)],
  });
  const weights = new Safetensors(saved(file));
  expect([...weights.tensor("half").data]).toEqual([1, -2.5, 2 ** -24, 65504]);
  expect([...weights.tensor("brain").data]).toEqual([1, -2.5]);
});

test("a damaged file is named, with the fix", async () => {
  const cut = saved(safetensorsBytes({ w: ["F32", [8], wave(8, 1)] }).subarray(0, -4));
  expect(() => new Safetensors(cut).tensor("w")).toThrow(`${cut} is damaged`);
  const page = saved(Buffer.from("<html>Not found</html>"));
  expect(() => new Safetensors(page)).toThrow("Delete or replace it");
  await expect(openModel(onnxRuntime, page)).rejects.toMatchObject({ problem: { code: "model_unusable" } });
});
