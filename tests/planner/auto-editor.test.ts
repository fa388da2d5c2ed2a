import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tokensIn } from "../../src/core/budget.ts";
import { problem } from "../../src/core/problem.ts";
import { AutoEditor, readSettings, Session } from "../../src/index.ts";
import { Planner } from "../../src/planner/planner.ts";
import { shortlist } from "../../src/planner/shortlist.ts";
import { ROOT, scratchFolder } from "../support/folders.ts";
import { countFrom, frameNumbers, make, numberedClip } from "../support/media.ts";
import { OLLAMA, realOllama, says, standInOllama } from "../support/ollama.ts";
import { testEnvironment } from "../support/runtime.ts";

const WRITER = { capabilities: ["completion"] };
const GOOD = { segments: [{ scene_id: "clip#0", start: 0.5 }] };
const BAD = { segments: [{ scene_id: "clip#0", operations: [{ op: "fade", mode: "sideways" }] }] };
const REELWRIGHT_HOME = scratchFolder();
const { signal } = new AbortController();

const request = {
  sources: [await numberedClip({ name: "clip.mp4", seconds: 1, sound: null })],
  brief: "The end",
};

function editorAt(OLLAMA_HOST, options = {}) {
  const settings = readSettings(testEnvironment({ OLLAMA_HOST, REELWRIGHT_HOME }));
  return new AutoEditor({ session: new Session({ settings }), ...options });
}

/** An editor whose model gives these replies in turn. */
async function scripted(replies, { models = { writer: WRITER }, ...options } = {}) {
  const { host, chats } = await standInOllama({ models, chat: (_, round) => replies[round] });
  return { editor: editorAt(host, options), chats, output_path: join(scratchFolder(), "out.mp4") };
}

describe("rounds", () => {
  test("a model is told its errors, and its corrected plan is rendered", async () => {
    const { editor, chats, output_path } = await scripted([
      says(BAD),
      says('{"segments": [', { done_reason: "length" }),
      says(GOOD),
    ]);
    const result = await editor.edit({ ...request, output_path });
    expect(result).toMatchObject({ model: "writer", rounds: 3, draft: GOOD, errors: [], output_path });
    expect(result.plan.segments).toMatchObject([{ source: request.sources[0], start: 0.5, end: 1 }]);
    expect(await frameNumbers(output_path)).toEqual(countFrom(15, 15));

    const [first, second, third] = chats.map(({ messages }) => messages.map(({ content }) => content));
    expect(first[1]).toMatch(/"id":"clip#0","start":0,"end":1.*Brief:\nThe end$/s);
    expect(chats[0].format.properties.segments.items.properties.scene_id.enum).toEqual(["clip#0"]);
    // The clip is silent and there is no music, so the model cannot ask for either.
    expect(chats[0].format.properties.segments.items.properties).not.toHaveProperty("words");
    expect(chats[0].format.properties).not.toHaveProperty("music_bed");
    expect(second.slice(0, 3)).toEqual([...first, JSON.stringify(BAD)]);
    expect(JSON.parse(second[3].split("\n")[1])).toMatchObject({
      errors: [{ code: "schema_invalid", location: "segments[0].operations[0]", field: "mode" }],
      operations: [{ op: "fade" }],
    });
    expect(third).toEqual([...first, expect.stringContaining("shorter plan")]);
  });

  test("after three bad plans, the errors come back and nothing is written", async () => {
    const { editor, chats, output_path } = await scripted(Array(4).fill(says(BAD)));
    expect(await editor.edit({ ...request, output_path })).toMatchObject({
      rounds: 3,
      draft: BAD,
      plan: null,
      output_path: null,
      errors: [{ field: "mode" }],
    });
    expect([chats.length, existsSync(output_path)]).toEqual([3, false]);
  });

  test("a fault of the server is not a round", async () => {
    const { editor, chats } = await scripted([{ status: 500, body: { error: "out of memory" } }]);
    await expect(editor.plan(request)).rejects.toThrow("out of memory");
    expect(chats).toHaveLength(1);
  });

  test("a model that is thinking can be stopped", async () => {
    const { editor, chats } = await scripted(["hang"]);
    const stopper = new AbortController();
    const planning = editor.plan(request, { signal: stopper.signal });
    await expect.poll(() => chats.length, { timeout: 60_000 }).toBe(1);
    stopper.abort(new Error("enough"));
    await expect(planning).rejects.toThrow("enough");
  });
});

test("speech is shown by sentence with its word indices, and a sound file as music", async () => {
  const speech = join(ROOT, "fixtures/speech.opus");
  const talk = await make("talk.mkv", "-f lavfi -i color=gray:s=64x36:r=10 -i", [speech], "-t 8 -c:a flac");
  const tone = await make("tone.wav", "-f lavfi -i sine=d=1");
  const { editor, chats } = await scripted([
    says({ segments: [{ scene_id: "talk#0", words: { from: 0, to: 3 } }] }),
  ]);
  expect((await editor.plan({ sources: [talk, tone], brief: "The first words" })).errors).toEqual([]);
  const { content } = chats[0].messages[1];
  expect(content).toMatch(/"speech":\[\{"words":\{"from":0,"to":\d+\},"seconds":\d+,"text":"\w+/);
  expect(content).toContain(`music_bed: ${JSON.stringify([tone])}`);
  expect(content).not.toContain("tone#0");
});

describe("before any planning", () => {
  const short = { "general.architecture": "llama", "llama.context_length": 2048 };
  test.each([
    ["model_not_local", "big:cloud", WRITER],
    ["model_not_local", "copied", { ...WRITER, remote_host: "elsewhere" }],
    ["context_too_small", "short", { ...WRITER, model_info: short }],
  ])("%s refuses %s", async (code, model, shown) => {
    const { editor, chats } = await scripted([], { models: { [model]: shown }, model });
    await expect(editor.plan(request)).rejects.toMatchObject({ problem: { code } });
    expect(chats).toEqual([]);
  });

  test("an output that is a source is refused", async () => {
    const { editor, chats } = await scripted([]);
    const editing = editor.edit({ ...request, output_path: request.sources[0], overwrite: true });
    await expect(editing).rejects.toMatchObject({ problem: { code: "output_is_source" } });
    expect(chats).toEqual([]);
  });
});

describe("the context", () => {
  const caption = "A dog runs along a beach at sunset while two children throw a ball. ".repeat(4);
  const scenes = countFrom(0, 600).map((n) => ({
    id: `day#${n}`,
    start: n,
    end: n + 1,
    duration: 1,
    caption,
    transcript: "",
    sentences: [],
    flaws: n % 2 ? ["blurry"] : undefined,
  }));

  test("text is cut before scenes are, and poor scenes before good ones", () => {
    expect(shortlist(scenes, 1e6)).toMatchObject({ shortened: false, ids: { length: 600 } });
    expect(shortlist(scenes, 35_000)).toMatchObject({ shortened: true, ids: { length: 600 } });
    const numbers = shortlist(scenes, 2000).ids.map((id) => Number(id.slice(4)));
    expect(numbers.filter((n) => n % 2)).toEqual([]);
    expect([numbers[0], numbers.at(-1) > 550]).toEqual([0, true]);
  });

  test("one long take is thinned over its whole length", () => {
    const passages = countFrom(0, 240).map((n) => ({
      start: n * 45,
      end: n * 45 + 44,
      first_word: n * 100,
      last_word: n * 100 + 99,
      text: caption,
    }));
    const { rows } = shortlist([{ ...scenes[0], passages, sentences: passages }], 2000);
    expect(tokensIn(rows)).toBeLessThanOrEqual(2000);
    expect(rows[0].speech.at(-1).words.from).toBeGreaterThan(22_000);
  });

  test("a large catalog, a long plan and many errors leave room for the reply", async () => {
    const { host, chats } = await standInOllama({ models: { writer: WRITER }, chat: () => says(GOOD) });
    const planner = await Planner.at(host, {}, signal);
    const commission = { brief: "Dogs", files: { sound: [], images: [] } };
    const draft = { segments: Array(120).fill({ scene_id: "day#100" }) };
    const errors = Array(120).fill(problem("segment_range", caption, { op: "add_subtitles" }));
    await planner.write(
      commission,
      shortlist(scenes, planner.roomFor(commission)),
      { draft, errors },
      signal,
    );
    const [{ messages, options }] = chats;
    const texts = messages.map(({ content }) => content).join("");
    expect(Buffer.byteLength(texts) / 3.2 + options.num_predict).toBeLessThan(options.num_ctx);
  });
});

test.skipIf(!OLLAMA)("a real Ollama holds a model with random weights to the plan format", async () => {
  const { host, installVisionModel } = await realOllama();
  await installVisionModel("noise");
  const { model, draft, errors } = await editorAt(host).plan(request);
  expect(model).toBe("noise:latest");
  // It may ramble on in some text until it is cut off, but it cannot help opening with a scene that exists.
  expect(draft ? JSON.stringify(draft) : errors[0].detail).toMatch(
    /^\{\s*"segments"\s*:\s*\[\s*\{\s*"scene_id"\s*:\s*"clip#0"/,
  );
});
