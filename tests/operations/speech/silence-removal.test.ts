import { describe, expect, it } from "vitest";
import { countFrom, numberedClip } from "../../support/media.ts";
import { numbersIn, soundIn, stripOf, tryOn } from "../../support/strips.ts";
import { edited } from "./tightening.ts";

const sound = "0.4*sin(2*PI*300*t)*(between(t,1.5,2)+between(t,2.8,3.2)+between(t,5,5.5))";
const clip = await numberedClip({ seconds: 8, sound });
const words = [
  [1.5, 2],
  [2.8, 3.2],
  [5, 5.5],
].map(([start, end]) => ({ text: " word", start, end }));
const op = "silence_removal";

/** The seconds of the source that each passage plays. */
const played = (strip) => strip.heard().map(({ from, to, at, speed }) => [at, at + (to - from) * speed]);
const near = (...passages) => passages.map((times) => times.map((time) => expect.closeTo(time, 1)));

describe("silence_removal", () => {
  it("drops long gaps, head and tail, from picture and sound alike", async () => {
    const strip = await stripOf(clip, [{ op, padding: 0.2 }], { words });
    const numbers = await numbersIn(strip);
    expect(numbers).toEqual([...countFrom(39, 63), ...countFrom(144, 27)]);
    expect(await numbersIn(strip, { splits: [30, 63, 70] })).toEqual(numbers);
    const onsets = [45, 84, 150].map((frame) => expect.closeTo(numbers.indexOf(frame) / 30, 2));
    expect((await soundIn(strip)).onsets()).toEqual(onsets);
  });

  it("measures gaps between padded speech", async () => {
    const withFields = async (fields) => played(await stripOf(clip, [{ op, ...fields }], { words }));
    expect(await withFields({ min_silence_duration: 0.4 })).toEqual(
      near([1.33, 2.17], [2.63, 3.37], [4.83, 5.67]),
    );
    expect(await withFields({ padding: 0.6 })).toEqual(near([0, 6.13]));
  });

  it("does not cut into a word that the transcript has too short", async () => {
    const short = words.map((word) => ({ ...word, start: word.start + 0.1, end: word.end - 0.15 }));
    const strip = await stripOf(clip, [{ op, padding: 0 }], { words: short });
    expect(played(strip)).toEqual(near([1.48, 3.22], [4.98, 5.52]));
  });

  it("counts seconds as earlier operations left them, and keeps a freeze", async () => {
    const before = [
      { op: "speed_change", speed: 0.5 },
      { op: "freeze_frame", timestamp: 8, duration: 2 },
    ];
    const strip = await stripOf(clip, [...before, { op }], { words });
    expect(played(strip)).toEqual(near([1.42, 2.08], [2.72, 3.28], [4, 4], [4.92, 5.58]));
  });

  it("keeps footage without speech, and says so", async () => {
    const { strip, errors, warnings } = await tryOn(clip, [{ op }]);
    expect([strip.frames, errors, warnings]).toMatchObject([240, [], [{ code: "no_speech" }]]);
  });

  it.each([
    ["has no sound", []],
    ["is another part of the file", [[90, 150, 6]]],
    ["is the next scene of the file", [[90, 150, 3]]],
  ])("keeps B-roll between talking clips that %s", async (_, bRoll) => {
    const whole = await stripOf(clip);
    const parts = [[0, 90, 0], ...bRoll, [150, 240, 5]];
    const heard = parts.map(([from, to, at]) => ({ ...whole.heard()[0], from, to, at }));
    const transcript = { language: "en", words: [words[0], words[2]] };
    const strip = await edited({ ...whole, heard: () => heard }, transcript, {
      op,
      min_silence_duration: 0.5,
      padding: 0.2,
    });
    expect(await numbersIn(strip)).toEqual([...countFrom(39, 27), ...countFrom(90, 81)]);
  });
});
