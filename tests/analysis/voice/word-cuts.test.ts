import { describe, expect, it } from "vitest";
import { keptWords, removedWords } from "../../../src/analysis/voice/word-cuts.ts";
import { unwatched } from "../../../src/core/task.ts";
import { make, numberedClip } from "../../support/media.ts";
import { testRuntime } from "../../support/runtime.ts";
import { spokenFixture } from "../../support/speech.ts";

const runtime = testRuntime();
const TRUE_TIMES = [
  [0.5, 0.95],
  [1.05, 1.5],
  [2.1, 2.62],
  [2.69, 3.2],
];
const bursts = TRUE_TIMES.map(([start, end]) => `between(t,${start},${end})`).join("+");
const source = await runtime.open(await numberedClip({ sound: `0.4*sin(2*PI*300*t)*(${bursts})` }));

const transcribed = (error) =>
  TRUE_TIMES.map(([start, end]) => ({ text: " word", start: start + error, end: end + error }));
const secondsOf = async (cut, words, from, to, file = source) => {
  const range = await cut(runtime, file, words, from, to, unwatched());
  return [range.from / 30, range.to / 30];
};

describe.each(Object.entries({ keptWords, removedWords }))("%s", (_, cut) => {
  it.each([-0.05, 0, 0.05])("cuts in the quiet when the transcript is %f s off", async (error) => {
    for (const [n, [start, end]] of TRUE_TIMES.entries()) {
      const [from, to] = await secondsOf(cut, transcribed(error), n, n);
      expect(from).toBeGreaterThanOrEqual(TRUE_TIMES[n - 1]?.[1] ?? 0);
      expect(from).toBeLessThanOrEqual(start);
      expect(to).toBeGreaterThanOrEqual(end);
      expect(to).toBeLessThanOrEqual(TRUE_TIMES[n + 1]?.[0] ?? 4);
    }
  });
});

it("keeps a breath around words, and removes half of each pause with them", async () => {
  const near = (...times) => times.map((time) => expect.closeTo(time, 1));
  expect(await secondsOf(keptWords, transcribed(0), 0, 1)).toEqual(near(0.37, 1.7));
  expect(await secondsOf(removedWords, transcribed(0), 0, 1)).toEqual(near(0.25, 1.8));
});

it("goes by the transcript where it is never quiet", async () => {
  const noisy = await runtime.open(await numberedClip({ sound: `0.2*sin(2*PI*300*t)*(1+t)` }));
  const [from, to] = await secondsOf(keptWords, transcribed(0), 2, 3, noisy);
  expect([from > 1.5 && from < 2.1, to > 3.2 && to < 3.6]).toEqual([true, true]);
});

it("under music, does not remove an untranscribed voice with the word before it", async () => {
  const { file, words } = spokenFixture("speech");
  const bed = "-f lavfi -i aevalsrc=0.1*sin(2*PI*500*t) -lavfi amix=duration=first:normalize=0";
  const scored = await runtime.open(await make("scored.wav", "-i", [file], bed));
  const given = words.slice(0, 3);
  const [, to] = await secondsOf(removedWords, given, 2, 2, scored);
  expect(Math.abs(to - given[2].end)).toBeLessThan(0.1);
});
