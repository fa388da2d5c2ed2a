import type { Task } from "../../core/task.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { fetchModelFile, type HubFile } from "../download.ts";
import { ensureOnnxRuntime } from "../onnx-runtime.ts";

const MINILM = { repo: "Xenova/all-MiniLM-L6-v2", revision: "751bff37182d3f1213fa05d7196b954e230abad9" };

export const EMBEDDING_MODEL: HubFile = {
  ...MINILM,
  path: "onnx/model_quantized.onnx",
  sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

const TOKENIZER: HubFile = {
  ...MINILM,
  path: "tokenizer.json",
  sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};

/** An agent thinks for a while between searches, and the model is small enough to keep. */
const IDLE_SECONDS = 600;

/** Gives each text a unit vector. Texts that mean much the same have a large dot product. */
export type Embedder = (texts: readonly string[], task: Task) => Promise<Float32Array[]>;

export async function openEmbedder(runtime: Runtime, task: Task): Promise<Embedder> {
  const { settings } = runtime;
  const worker = runtime.worker<typeof import("./embed.ts")>("models/embeddings/embed.js", IDLE_SECONDS);
  const tokenizerPath = await fetchModelFile(TOKENIZER, settings, task);
  const modelPath = await fetchModelFile(EMBEDDING_MODEL, settings, task);
  const onnxRuntime = await ensureOnnxRuntime(settings, task);
  return (texts, call) => worker.call("embed", { onnxRuntime, modelPath, tokenizerPath, texts }, call);
}
