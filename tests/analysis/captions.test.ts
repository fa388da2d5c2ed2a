import sharp from "sharp";
import { describe, expect, test, vi } from "vitest";
import { cachedCaption, captionScenes, SHOT_TYPES } from "../../src/analysis/captions.ts";
import { unwatched } from "../../src/core/task.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { numberedClip } from "../support/media.ts";
import { CAPTION, OLLAMA, realOllama, says, standInOllama, vacantHost } from "../support/ollama.ts";
import { testRuntime } from "../support/runtime.ts";

const source = await testRuntime().open(await numberedClip({ seconds: 0.2, size: "1280x720", sound: null }));

const scenes = (count) => Array.from({ length: count }, (_, n) => ({ from: n, to: n + 1, keyframe: n }));
const caption = (runtime, count, signal) => captionScenes(runtime, source, scenes(count), unwatched(signal));
const failureOf = (work) =>
  work.then(
    () => expect.unreachable(),
    (error) => error.problem,
  );
const madeIn = (runtime, count) => scenes(count).map((shot) => Boolean(cachedCaption(runtime, source, shot)));
const moved = (runtime, settings) => new Runtime({ ...runtime.settings, ...settings });

test.skipIf(!OLLAMA)("a real Ollama captions scenes once it has a vision model", async () => {
  const { host, installVisionModel } = await realOllama();
  const runtime = testRuntime({ OLLAMA_HOST: host });
  expect((await failureOf(caption(runtime, 1))).message).toContain("ollama pull qwen3.6:27b");
  const absent = await failureOf(caption(moved(runtime, { visionModel: "absent" }), 1));
  expect(absent.message).toContain("ollama pull absent");

  await installVisionModel("tiny");
  const [first, second] = await caption(runtime, 2);
  expect(SHOT_TYPES).toContain(first.shot_type);
  // The prompt is the same and the temperature 0, so only the picture can make them differ.
  expect(second).not.toEqual(first);
});

test("the model gets the frame at full size, a schema and room for both", async () => {
  const { host, chats } = await standInOllama();
  expect(await caption(testRuntime({ OLLAMA_HOST: host }), 1)).toEqual([CAPTION]);
  const [{ messages, format, options }] = chats;
  const image = await sharp(Buffer.from(messages[0].images[0], "base64")).metadata();
  expect(image).toMatchObject({ width: 1280, height: 720 });
  expect(format.properties.shot_type.enum).toContain("extreme close-up");
  expect(options.num_ctx).toBeGreaterThan(4096);
});

test("stored captions need no Ollama, and belong to the configured model", async () => {
  const runtime = testRuntime({ OLLAMA_HOST: (await standInOllama()).host });
  await caption(runtime, 2);
  expect(await caption(moved(runtime, { ollamaHost: await vacantHost() }), 2)).toEqual([CAPTION, CAPTION]);
  expect(madeIn(moved(runtime, { visionModel: "other" }), 2)).toEqual([false, false]);
});

describe("faults", () => {
  test("without Ollama, the failure says how to get captions", async () => {
    const { code, message } = await failureOf(caption(testRuntime({ OLLAMA_HOST: await vacantHost() }), 3));
    expect(code).toBe("ollama_unavailable");
    expect(message).toMatch(/^No captions.*ollama\.com.*ollama pull/);
  });

  test("a scene that gets rubbish loses no others, and the next call does only that one", async () => {
    const chat = (_, number) => says([1, 2].includes(number) ? "la la la" : CAPTION);
    const { host, chats } = await standInOllama({ chat });
    const runtime = testRuntime({ OLLAMA_HOST: host });
    expect((await failureOf(caption(runtime, 3))).message).toContain("1 of 3 scenes");
    expect(madeIn(runtime, 3)).toEqual([true, false, true]);
    expect(await caption(runtime, 3)).toHaveLength(3);
    expect(chats).toHaveLength(5);
  });

  test("a model that only fails is given up after three scenes", async () => {
    const { host, chats } = await standInOllama({
      chat: () => ({ status: 500, body: { error: "out of memory" } }),
    });
    expect((await failureOf(caption(testRuntime({ OLLAMA_HOST: host }), 6))).message).toContain(
      "out of memory",
    );
    expect(chats).toHaveLength(3);
  });

  test("when Ollama dies, the captions made so far are kept", async () => {
    const { host, chats } = await standInOllama({ chat: (_, number) => (number ? "drop" : says(CAPTION)) });
    const runtime = testRuntime({ OLLAMA_HOST: host });
    expect((await failureOf(caption(runtime, 3))).code).toBe("ollama_unavailable");
    expect(madeIn(runtime, 3)).toEqual([true, false, false]);
    expect(chats).toHaveLength(2);
  });

  test("a cancel ends the wait for a model that never answers", async () => {
    const { host, chats } = await standInOllama({ chat: () => "hang" });
    const stopper = new AbortController();
    const work = caption(testRuntime({ OLLAMA_HOST: host }), 2, stopper.signal);
    await vi.waitUntil(() => chats.length > 0, { timeout: 30_000 });
    stopper.abort();
    await expect(work).rejects.toMatchObject({ name: "AbortError" });
  });
});
