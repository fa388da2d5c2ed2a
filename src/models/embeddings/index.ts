import type { Settings } from "../../core/settings.ts";
import type { Task } from "../../core/task.ts";
import { shippedFile } from "../../media/shipped.ts";
import { fetchModelFile, type HubFile } from "../download.ts";
import { ensureRuntime } from "../runtime.ts";
import { ModelWorker } from "../worker.ts";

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

const worker = new ModelWorker<typeof import("./embed.ts")>(
  shippedFile("dist/models/embeddings/embed.js"),
  IDLE_SECONDS,
);

/** Gives each text a unit vector. Texts that mean much the same have a large dot product. */
export type Embedder = (texts: readonly string[], task: Task) => Promise<Float32Array[]>;

export async function openEmbedder(settings: Settings, task: Task): Promise<Embedder> {
  const tokenizerPath = await fetchModelFile(TOKENIZER, settings, task);
  const modelPath = await fetchModelFile(EMBEDDING_MODEL, settings, task);
  const runtime = await ensureRuntime(settings, task);
  return (texts, call) => worker.call("embed", { runtime, modelPath, tokenizerPath, texts }, call);
}
