import { expect, test } from "vitest";
import { embedTexts } from "../../src/analysis/embeddings.ts";
import { unwatched } from "../../src/core/task.ts";
import { testRuntime } from "../support/runtime.ts";

const runtime = testRuntime();
const embed = (...texts) => embedTexts(runtime, texts, unwatched());
const dot = (a, b) => a.reduce((total, value, axis) => total + value * b[axis], 0);

test("a query is nearest to the passage that shares its meaning but none of its words", async () => {
  const passages = await embed(
    "We hiked up before sunrise.",
    "It is twenty dollars a month.",
    "Whisk two eggs into the flour.",
  );
  const nearest = (query) =>
    passages
      .map((passage) => dot(query, passage))
      .reduce((best, score, index, all) => (score > all[best] ? index : best), 0);
  expect((await embed("mountain walking", "pricing", "baking recipe")).map(nearest)).toEqual([0, 1, 2]);
});

test("any text gets a unit vector, the same in any company", async () => {
  const texts = [
    "",
    "word ".repeat(2000),
    "砸自己的脚 🎬",
    ...Array.from({ length: 70 }, (_, take) => `Take ${take}`),
  ];
  const vectors = await embed(...texts);
  expect(vectors).toHaveLength(texts.length);
  for (const vector of vectors) expect(dot(vector, vector)).toBeCloseTo(1, 4);
  expect(await embed("Take 69")).toEqual(vectors.slice(-1));
});
