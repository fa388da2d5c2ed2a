import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { doctor, readSettings, Session } from "../../src/index.ts";
import { builtFolder } from "../../src/models/speech/install.ts";
import { modelNamed } from "../../src/models/speech/models.ts";
import { scratchFolder } from "../support/folders.ts";
import { standInOllama } from "../support/ollama.ts";
import { testEnvironment } from "../support/runtime.ts";

async function examine(settings) {
  const { ready, checks } = await doctor({}, { session: new Session({ settings }) });
  return {
    ready,
    ...Object.fromEntries(checks.map(({ name, status, message }) => [name, `${status}: ${message}`])),
  };
}

test("a new machine is ready, is told how to get the rest, and downloads nothing", async () => {
  const settings = readSettings(testEnvironment({ REELWRIGHT_MODELS: scratchFolder() }));
  expect(await examine(settings)).toMatchObject({
    ready: true,
    FFmpeg: expect.stringMatching(/^ok: /),
    "Speech model (tiny)": expect.stringMatching(/^missing: .*reelwright setup.* 154 MB/),
    "Search model": expect.stringMatching(/^missing: /),
    "Ollama, for captions": expect.stringMatching(/^missing: .*ollama pull/),
  });
  expect(readdirSync(settings.modelsFolder)).toEqual([]);
});

test("it names the models that are there", async () => {
  const { host } = await standInOllama({ models: { writer: { capabilities: ["completion"] } } });
  const settings = readSettings(testEnvironment({ REELWRIGHT_MODELS: scratchFolder(), OLLAMA_HOST: host }));
  mkdirSync(builtFolder(modelNamed("tiny"), settings), { recursive: true });
  expect(await examine(settings)).toMatchObject({
    "Speech model (tiny)": `ok: ${builtFolder(modelNamed("tiny"), settings)}`,
    "Ollama, for briefs": "ok: writer",
    "Ollama, for captions": expect.stringContaining("no local vision model"),
  });
});

test("a home that cannot be written to is a failure with its fix", async () => {
  const file = join(scratchFolder(), "home");
  writeFileSync(file, "");
  expect(await examine(readSettings(testEnvironment({ REELWRIGHT_HOME: file })))).toMatchObject({
    ready: false,
    "Cache folder": expect.stringMatching(/^failed: .*is a file\. Set REELWRIGHT_HOME/),
  });
});
