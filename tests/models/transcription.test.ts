import fc from "fast-check";
import { expect, test } from "vitest";
import { overlap } from "../../src/core/time.ts";
import { nameInIdentity } from "../../src/models/speech/index.ts";
import { ACCURATE, FAST, modelInSettings, modelNamed } from "../../src/models/speech/models.ts";
import { Transcription } from "../../src/models/speech/transcription.ts";
import { aroundVoices } from "../../src/models/speech/windows.ts";
import { readSettings } from "../../src/runtime/settings.ts";

const range = (from, to) => ({ from, to });

test("the default is accurate, and the environment names Whisper as it did", () => {
  const inEnvironment = (name) => modelInSettings(readSettings({ REELWRIGHT_WHISPER_MODEL: name }));
  expect(inEnvironment(undefined)).toBe(ACCURATE);
  expect(inEnvironment("base")).toEqual(FAST);
  expect(inEnvironment("medium.en").checkpoint).toEqual({ repo: "openai/whisper-medium.en" });
  expect(inEnvironment("maker/tuned").checkpoint).toEqual({ repo: "maker/tuned" });
  expect(inEnvironment("/models/mine").checkpoint).toHaveProperty("folder");
});

test("a call names a model in any case, and never a folder", () => {
  expect([" Accurate", "FAST", "nvidia/parakeet-tdt-0.6b-v3"].map(modelNamed)).toEqual([
    ACCURATE,
    FAST,
    ACCURATE,
  ]);
  expect(["/models/mine", "../mine", "a/b/c", "best", ""].filter(modelNamed)).toEqual([]);
  expect(["openai--whisper-tiny-2.2", "folder-0a1b-2.2"].map(nameInIdentity)).toEqual([
    "openai/whisper-tiny",
    undefined,
  ]);
});

test("long stretches without a voice are left out of the windows", () => {
  const heard = { voiced: [range(100, 500), range(600, 900)], doubtful: [range(2900, 3100)] };
  expect(aroundVoices([range(0, 3000), range(3000, 6000), range(6000, 9000)], heard)).toEqual([
    range(60, 940),
    range(2860, 3000),
    range(3000, 3140),
  ]);
});

test("what is deferred has no words, and no part is handed over past it", () => {
  const length = 3000;
  const power = new Float32Array(length).map((_, tick) => (tick % 100 < 70 ? 0.01 : 1e-7));
  const listening = { power, voiced: [range(0, length)], doubtful: [], vowels: [range(0, length)] };
  const answers = fc.array(fc.constantFrom("defer", "all", "half", "doubted"), {
    minLength: 1,
    maxLength: 12,
  });
  fc.assert(
    fc.property(answers, (answers) => {
      const parts = [];
      const planned = [range(0, 1000), range(1000, 2000), range(2000, length)];
      const transcription = new Transcription(listening, planned, (_, part) => parts.push(part));
      for (let window = transcription.nextWindow(); window; window = transcription.nextWindow()) {
        const answer = answers.shift() ?? "all";
        const starts = Array.from({ length: 30 }, (_, index) => 100 * index - window.from).filter(
          (from) => from >= 0 && from + 70 <= (window.to - window.from) / (answer === "half" ? 2 : 1),
        );
        const words = starts.map((from, index) => ({
          ...range(from, from + 70),
          text: index % 3 === 2 ? ` w${from + window.from}.` : ` w${from + window.from}`,
          firstAnchor: from + 10,
          lastAnchor: from + 60,
          tokens: [{ probability: answer === "doubted" ? 0.1 : 1 }],
        }));
        if (answer === "defer") transcription.defer(window);
        else transcription.accept(window, { words, language: "en", suspiciousDoubt: 1 });
      }
      const { words, foreign } = transcription.heard();
      expect(words.filter((word) => foreign.some((other) => overlap(word, other)))).toEqual([]);
      expect(foreign.filter(({ from }, at) => from < foreign[at - 1]?.to)).toEqual([]);
      const until = foreign[0]?.from ?? length;
      expect(parts.at(-1).until).toBe(until);
      expect(parts.flatMap((part) => part.words)).toEqual(words.filter(({ from }) => from < until));
    }),
    { seed: 1, numRuns: 100 },
  );
});
