import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sum } from "../../src/core/numbers.ts";
import { textOf } from "../../src/core/speech.ts";
import { unwatched } from "../../src/core/task.ts";
import { transcribe } from "../../src/models/whisper/index.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { readSettings } from "../../src/runtime/settings.ts";
import { CORPUS, MODELS, scratchFolder } from "../support/folders.ts";
import { pcmOf, plainWords, wordErrors } from "../support/speech.ts";

const settings = readSettings({
  ...process.env,
  REELWRIGHT_MODELS: MODELS,
  REELWRIGHT_WHISPER_MODEL: "tiny",
});
const runtime = new Runtime(settings);

async function hear(file: string) {
  return transcribe(
    { pcmFile: await pcmOf(scratchFolder(), "-i", join(CORPUS, file)) },
    runtime,
    unwatched(),
  );
}

describe.skipIf(!CORPUS)("real recordings", () => {
  test("English is transcribed with under 15% of words wrong", async () => {
    const manifest = JSON.parse(readFileSync(join(CORPUS, "manifest.json"), "utf8"));
    const english = manifest.filter(({ transcript }) => /^[ -~]+$/.test(transcript ?? ""));
    const errors = [];
    for (const { file, transcript } of english) {
      const { language, words } = await hear(file);
      expect(language).toBe("en");
      errors.push(wordErrors(transcript, textOf(words)));
    }
    expect(sum(errors) / sum(english.map(({ transcript }) => plainWords(transcript).length))).toBeLessThan(
      0.15,
    );
  });

  test("Mandarin is recognised and split into words", async () => {
    const { language, words } = await hear("speech/chinese.flac");
    expect(language).toBe("zh");
    expect(words.map(({ text }) => text)).toContain("自己");
  });

  test("a change of language within a window loses neither speaker", async () => {
    const inputs = ["jfk.flac", "talking-head-vertical-hevc.mp4"].flatMap((file) => [
      "-i",
      join(CORPUS, "speech", file),
    ]);
    const pcmFile = await pcmOf(scratchFolder(), ...inputs, "-lavfi", "[0:a][1:a]concat=v=0:a=1");
    const { words } = await transcribe({ pcmFile }, runtime, unwatched());
    expect(textOf(words)).toMatch(/my fellow Americans.*cheguei.*semana/i);
  });

  test("narration over a soundtrack is kept, and the closing music has no words", async () => {
    const { words } = await hear("speech/cc-narration-3min.mp4");
    expect(textOf(words)).toMatch(/^When you share your creativity.*want to work together/i);
    expect(words.length).toBeGreaterThan(365);
    expect(words.length).toBeLessThan(390);
    expect(words.at(-1).end).toBeLessThan(152);
  });

  test.each([
    "music/vibe-ace.ogg",
    "shots/bbb-trailer.mp4",
    "speech/faces-crowd-1080p.mp4",
    "awkward/gopro-max.mp4",
    "awkward/mediarecorder-chrome.webm",
  ])("%s has no words", async (file) => {
    expect(await hear(file)).toEqual({ language: null, words: [] });
  });
});
