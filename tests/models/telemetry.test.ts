import { readdirSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { unwatched } from "../../src/core/task.ts";
import { ensureOnnxRuntime } from "../../src/models/onnx-runtime.ts";
import { readSettings } from "../../src/runtime/settings.ts";
import { ROOT, scratchFolder } from "../support/folders.ts";

test("running a model leaves no device id or event queue in the user's home", async () => {
  const script = `
    const { Network } = await import("./dist/models/onnx/layers.js");
    const { openModel } = await import("./dist/models/onnx/model.js");
    const net = new Network();
    net.output("y", net.input("x", "float32", [1]));
    const model = await openModel(process.argv[1], net.toBytes());
    const outputs = await model.run({ x: { data: Float32Array.of(7), shape: [1] } });
    console.log(outputs.floats("y").data[0]);`;
  const [home, onnxRuntime] = [scratchFolder(), await ensureOnnxRuntime(readSettings(), unwatched())];
  // Nothing is inherited, as ONNX Runtime also keeps quiet when it finds a variable such as CI.
  const env = { HOME: home, USERPROFILE: home, LOCALAPPDATA: home };
  const { stdout } = await execa(process.execPath, ["--input-type=module", "-e", script, onnxRuntime], {
    cwd: ROOT,
    env,
    extendEnv: false,
  });
  expect(stdout).toBe("7");
  expect(readdirSync(home, { recursive: true })).toEqual([]);
});
