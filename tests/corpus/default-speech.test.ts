import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { quantile, sum } from "../../src/core/numbers.ts";
import { isFillerWord, textOf } from "../../src/core/speech.ts";
import { unwatched } from "../../src/core/task.ts";
import { builtFolder, installSpeechModel } from "../../src/models/speech/install.ts";
import { ACCURATE, FAST, MULTILINGUAL } from "../../src/models/speech/models.ts";
import { openVoiceDetector } from "../../src/models/voice/index.ts";
import { CORPUS, MODELS, scratchFolder } from "../support/folders.ts";
import { testRuntime } from "../support/runtime.ts";
import { edgeErrors, plainWords, spokenFixture, wordErrors } from "../support/speech.ts";
import { transcriptOf } from "../support/transcribe.ts";

const runtime = testRuntime({ REELWRIGHT_WHISPER_MODEL: "", REELWRIGHT_MODELS: scratchFolder() });
const hear = (input: string[], hints = {}) => transcriptOf(runtime, input, hints);

/** Some of the corpus's files end to end, with a filter on the second. */
function hearInTurn(files: string[], second = "anull") {
  const inputs = files.flatMap((file) => ["-i", join(CORPUS, file)]);
  const rest = files.slice(2).map((_, index) => `[${index + 2}:a]`);
  return hear([
    ...inputs,
    "-lavfi",
    `[1:a]${second}[b];[0:a][b]${rest.join("")}concat=n=${files.length}:v=0:a=1`,
  ]);
}

describe.skipIf(!CORPUS)("the default speech model", () => {
  // The first run downloads 2.8 GB. Whisper base stands in for turbo, which takes a minute of CPU for each window.
  beforeAll(async () => {
    const shared = testRuntime();
    await installSpeechModel(ACCURATE, shared, unwatched());
    await openVoiceDetector(shared, unwatched());
    const { settings } = runtime;
    mkdirSync(join(settings.modelsFolder, "built"));
    symlinkSync(join(MODELS, "onnx-community"), join(settings.modelsFolder, "onnx-community"), "junction");
    for (const model of [ACCURATE, FAST, MULTILINGUAL]) {
      const built = builtFolder(model === MULTILINGUAL ? FAST : model, shared.settings);
      symlinkSync(built, builtFolder(model, settings), "junction");
    }
  }, 1_800_000);

  test("gets under 7% of words wrong in five languages, and names each", async () => {
    const folder = join(CORPUS, "../recordings");
    const manifest = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
    const sentences = manifest.filter(({ file }) => /^languages.*-003\./.test(file));
    const errors = [];
    for (const { file, language, transcript } of sentences) {
      const heard = await hear(["-i", join(folder, file)]);
      expect(heard.language).toBe(language);
      expect(textOf(heard.words)).toMatch(/^\p{Lu}.*[.?]$/u);
      errors.push(wordErrors(transcript, textOf(heard.words)));
    }
    expect(sum(errors) / sum(sentences.map(({ transcript }) => plainWords(transcript).length))).toBeLessThan(
      0.07,
    );
  });

  test("writes fillers, spells a given name, takes no other term, and times the words", async () => {
    const said = spokenFixture("speech-hesitant");
    const vocabulary = ["Katryn Meyr", "Lighthouse Labs", "Hillary", "Rhodes"];
    const { words } = await hear(["-i", said.file, "-t", "26"], { vocabulary });
    const spoken = said.words.filter(({ end }) => end < 26);
    expect(plainWords(textOf(words))).toEqual(plainWords(textOf(spoken)));
    expect(words.filter(({ text }) => isFillerWord(text, "en"))).toHaveLength(2);
    const errors = edgeErrors(spoken, words);
    expect(quantile(errors, 0.5)).toBeLessThan(0.05);
    expect(Math.max(...errors)).toBeLessThan(0.25);
  });

  test("reads an answer 28 dB down", async () => {
    const { words } = await hearInTurn(
      ["speech/jfk.flac", "speech/austen-0870.wav", "speech/austen-0890.wav"],
      "volume=-28dB",
    );
    expect(textOf(words)).toMatch(/your country.*to consider how much there might be.*selfish/i);
  });

  test("follows a change between languages that it knows", async () => {
    const files = ["de-004", "es-002"].map((name) => `../recordings/languages/fleurs-${name}.ogg`);
    const { words } = await hearInTurn([...files, "speech/austen-0890.wav"]);
    expect(textOf(words)).toMatch(/Spitze.*funeral en la plaza.*cold.hearted/i);
  });

  test("leaves Mandarin to Whisper, between two English sentences and alone", async () => {
    const mixed = await hearInTurn([
      "speech/austen-0870.wav",
      "speech/chinese.flac",
      "speech/austen-0890.wav",
    ]);
    expect(textOf(mixed.words)).toMatch(/Dashwood.*for them.*自己的脚.*unless to be.*selfish/i);
    expect(mixed.language).toBe("en");
    const alone = await hear(["-i", join(CORPUS, "speech/chinese.flac")]);
    expect(alone.language).toBe("zh");
    expect(textOf(alone.words)).toContain("自己的脚");
  });

  test.each(["music/vibe-ace.ogg", "shots/bbb-trailer.mp4"])("finds no words in %s", async (file) => {
    expect(await hear(["-i", join(CORPUS, file)])).toEqual({ language: null, words: [] });
  });
});
