import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { unwatched } from "../../src/core/task.ts";
import { Network } from "../../src/models/onnx/layers.ts";
import { openModel, openRowwiseModel } from "../../src/models/onnx/model.ts";
import { RowwiseNetwork } from "../../src/models/onnx/rowwise.ts";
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

test("a saved row-wise layer is within 2% of exact arithmetic, with an outlier and with quiet rows", async () => {
  const [rows, columns] = [512, 1024];
  const noise = (length, seed) =>
    Float32Array.from({ length }, (_, at) => Math.sin((at % 9973) ** 2 * seed + at));
  const [weight, bias] = [noise(rows * columns, 0.71), new Float32Array(rows).fill(0.01)];
  const inputs = [noise(columns, 0.3).fill(100, 7, 8), noise(columns, 0.9).map((value) => value / 1000)];
  const file = safetensorsBytes({
    "fc.weight": ["F32", [rows, columns], weight],
    "fc.bias": ["F32", [rows], bias],
  });
  const net = new RowwiseNetwork(new Safetensors(saved(file)));
  net.output("y", net.linear(net.input("x", "float32", ["rows", columns]), "fc"));
  const path = join(scratchFolder(), "layer.onnx");
  net.save(path);

  const x = { data: Float32Array.of(...inputs[0], ...inputs[1]), shape: [2, columns] };
  const { data } = (await (await openRowwiseModel(onnxRuntime, path)).run({ x })).floats("y");

  for (const [index, input] of inputs.entries()) {
    const exact = bias.map((start, row) =>
      input.reduce((sum, x, at) => sum + x * weight[row * columns + at], start),
    );
    const errors = exact.map((value, row) => value - data[index * rows + row]);
    expect(Math.hypot(...errors)).toBeLessThan(0.02 * Math.hypot(...exact));
  }
});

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
