import type { Task } from "../core/task.ts";
import { EMBEDDING_MODEL, openEmbedder } from "../models/embeddings/index.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** Few enough that a query which arrives during indexing waits only a moment for its turn. */
const TEXTS_PER_BATCH = 64;

/** A unit vector for each text, so that a dot product says how alike two texts are in meaning. */
export async function embedTexts(
  runtime: Runtime,
  texts: readonly string[],
  task: Task,
): Promise<Float32Array[]> {
  const vectors: Float32Array[] = [];
  while (vectors.length < texts.length) {
    const batch = texts.slice(vectors.length, vectors.length + TEXTS_PER_BATCH);
    const embedded = await runtime.cache.remember(
      ["embeddings", EMBEDDING_MODEL, batch],
      task,
      async (shared) => {
        const embed = await openEmbedder(runtime, shared);
        return embed(batch, shared);
      },
    );
    vectors.push(...embedded);
    task.report(vectors.length / texts.length, "Indexing text");
  }
  return vectors;
}
