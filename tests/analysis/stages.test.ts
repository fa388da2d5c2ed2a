import { join } from "node:path";
import { expect, test } from "vitest";
import { findShots } from "../../src/analysis/shots/index.ts";
import { stagesFor } from "../../src/catalog/stages/index.ts";
import { unwatched } from "../../src/core/task.ts";
import { ROOT } from "../support/folders.ts";
import { make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";

test("a stage's input survives JSON, and gives the same keys and results in another runtime", async () => {
  const [here, there] = [testRuntime(), testRuntime()];
  const source = await here.open(
    await make("a.mp4", "-i", [join(ROOT, "fixtures/sample.mp4")], "-t 5 -c copy"),
  );
  const input = { source, shots: await findShots(here, source, unwatched()), hints: { language: "en" } };
  const sent = JSON.parse(JSON.stringify(input));
  expect(sent).toEqual(input);
  for (const stage of stagesFor(source)) expect(stage.keys(there, sent)).toEqual(stage.keys(here, input));

  // The other stages need Ollama, or models from a host that tests do not reach.
  const runnable = stagesFor(source).filter(({ name }) => ["voice", "speech"].includes(name));
  expect(runnable).toHaveLength(2);
  for (const stage of runnable) {
    const result = await stage.run(there, sent, unwatched());
    expect(JSON.parse(JSON.stringify(result))).toEqual(await stage.run(here, input, unwatched()));
  }
});
