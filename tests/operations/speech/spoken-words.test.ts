import { describe, expect, it } from "vitest";
import { retime } from "../../../src/compose/retime.ts";
import { keeping } from "../../../src/core/time-map.ts";
import { spokenWords } from "../../../src/operations/speech/spoken-words.ts";
import { numberedClip } from "../../support/media.ts";
import { soundIn, stripOf } from "../../support/strips.ts";

// A tone sounds for the first 0.4 s of each second, and each is a word.
const clip = await numberedClip({ sound: "0.5*sin(2*PI*500*t)*lt(mod(t,1),0.4)" });
const wordsUpTo = (count) =>
  Array.from({ length: count }, (_, n) => ({ text: ` w${n}`, start: n, end: n + 0.4 }));
const whole = await stripOf(clip);
const [passage] = whole.heard();

const wordsIn = (strip, words = wordsUpTo(4)) =>
  spokenWords(strip, { transcriptOf: async () => ({ words }) });
const brief = (words) =>
  words.map(({ text, start, end }) => `${text.trim()} ${start.toFixed(2)}-${end.toFixed(2)}`);
const playing = (...parts) => ({
  ...whole,
  heard: () => parts.map(([from, to, at]) => ({ ...passage, from: from * 30, to: to * 30, at })),
});

describe("spokenWords", () => {
  it.each([
    [[{ op: "speed_change", speed: 2 }]],
    [[{ op: "speed_change", speed: 0.5, end_speed: 2 }]],
    [
      [
        { op: "freeze_frame", timestamp: 1.6, duration: 1 },
        { op: "resample_fps", fps: 24 },
      ],
    ],
  ])("stays on the sound through %j", async (operations) => {
    const strip = await stripOf(clip, operations);
    const onsets = (await soundIn(strip)).onsets();
    const words = await wordsIn(strip);
    expect(words).toHaveLength(4);
    for (const [n, word] of words.entries()) expect(Math.abs(word.start - onsets[n])).toBeLessThan(0.06);
  });

  it("holds a word through a freeze inside it", async () => {
    const strip = await stripOf(clip, [{ op: "freeze_frame", timestamp: 1.2, duration: 1 }]);
    expect(brief(await wordsIn(strip))).toEqual([
      "w0 0.00-0.40",
      "w1 1.00-2.40",
      "w2 3.00-3.40",
      "w3 4.00-4.40",
    ]);
  });

  it("keeps a word that is cut through only if half of it is left", async () => {
    const strip = retime(
      whole,
      keeping([
        { from: 3, to: 33 },
        { from: 69, to: 120 },
      ]),
    );
    expect(brief(await wordsIn(strip))).toEqual(["w0 0.00-0.30", "w3 1.70-2.10"]);
  });

  it("repeats a word that is played again, but not one that is played twice at once", async () => {
    expect(brief(await wordsIn(playing([0, 0.4, 1], [0.4, 0.8, 1])))).toEqual([
      "w1 0.00-0.40",
      "w1 0.40-0.80",
    ]);
    expect(brief(await wordsIn(playing([0, 1, 1], [0, 1, 1])))).toEqual(["w1 0.00-0.40"]);
  });

  it("lets the later of two overlapping words take over", async () => {
    const words = await wordsIn(playing([1.2, 2, 3], [0, 1.5, 0]));
    expect(brief(words)).toEqual(["w0 0.00-0.40", "w1 1.00-1.20", "w3 1.20-1.60"]);
  });

  it.each([
    ["all", 0.9, 1.5, ["w0", "w2", "w3"]],
    ["most", 1.1, 1.5, ["w0", "w2", "w3"]],
    ["a little of the end", 1.3, 1.5, ["w0", "w1", "w2", "w3"]],
    ["a little of the middle", 1.13, 1.27, ["w0", "w1", "w2", "w3"]],
  ])("with %s of a word muted, from %f to %f s, gives %j", async (_, start, stop, texts) => {
    const strip = await stripOf(clip, [{ op: "volume_adjust", volume: 0, window: { start, stop } }]);
    expect((await wordsIn(strip)).map(({ text }) => text.trim())).toEqual(texts);
  });

  it("keeps a word that is muted on one track and heard on another", async () => {
    const strip = { ...whole, heard: () => [{ ...passage, muted: true }, passage] };
    expect(await wordsIn(strip)).toHaveLength(4);
  });

  it("follows 40,000 words through 1,000 cuts", async () => {
    const strip = playing(...Array.from({ length: 1000 }, (_, n) => [39 * n, 39 * n + 39, 40 * n]));
    expect(await wordsIn(strip, wordsUpTo(40_000))).toHaveLength(39_000);
  });
});
