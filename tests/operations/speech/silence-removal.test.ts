import { describe, expect, it } from "vitest";
import { countFrom, make, numberedClip } from "../../support/media.ts";
import { spokenFixture } from "../../support/speech.ts";
import { numbersIn, soundIn, stripOf, tryOn } from "../../support/strips.ts";
import { edited, editedWithCuts, shareLeft } from "./tightening.ts";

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

describe("silence_removal on speech", async () => {
  const truth = spokenFixture("speech");
  const whole = await stripOf(truth.file);
  const tight = { op, min_silence_duration: 0.3 };
  const lost = (strip) => truth.words.filter((word) => shareLeft(strip, word) < 0.9);

  it.each([
    ["a sentence", truth.words.filter(({ start }) => start < 3.6 || start > 7.6)],
    ["every word", []],
  ])("keeps the voice, and still drops the pauses, when the transcript lacks %s", async (_, words) => {
    const { strip, cuts } = await editedWithCuts(whole, { language: "en", words }, tight);
    expect(lost(strip)).toEqual([]);
    expect(strip.frames).toBeLessThan(whole.frames - 45);
    expect(cuts.filter(({ voiced }) => voiced)).toEqual([]);
  });

  it("keeps muted speech", async () => {
    const mute = { op: "volume_adjust", volume: 0, window: { start: 3.6, stop: 7.6 } };
    expect(played(await edited(whole, truth, mute, tight)).flat()).toEqual(
      expect.arrayContaining(near(played(await edited(whole, truth, tight)).flat())[0]),
    );
  });

  it("drops music between two speeches", async () => {
    const melody = "aevalsrc='0.2*sin(2*PI*220*pow(2,mod(floor(t*3)*5,12)/12)*t)*exp(-4*mod(t*3,1))':d=8";
    const file = await make(
      "show.wav",
      "-i",
      [truth.file],
      "-f lavfi -i",
      [melody],
      "-lavfi [0][1][0]concat=n=3:v=0:a=1",
    );
    const length = whole.frames / 30;
    const strip = await edited(await stripOf(file), truth, { op });
    expect(shareLeft(strip, { start: length + 0.5, end: length + 7.5 })).toBe(0);
  });
});

describe("silence_removal", () => {
  it("reports what it drops on the source's clock, as one cut however the clip is divided", async () => {
    const ramp = { op: "speed_change", speed: 0.5, end_speed: 1 };
    const { cuts } = await tryOn(clip, [ramp, { op, min_silence_duration: 1.5, padding: 0 }], { words });
    expect(cuts.map(({ start, end }) => [start, end])).toEqual(near([0, 1.48], [3.22, 4.98], [5.52, 8]));
    expect(cuts[0]).toMatchObject({ source: clip, reason: "silence", text: "", voiced: false });
  });

  it("drops no frame that is shielded", async () => {
    const whole = await stripOf(clip);
    const parts = [
      { from: 0, to: 120, at: 0 },
      { from: 120, to: 135, at: 4, kept: true },
      { from: 135, to: 240, at: 4.5 },
    ];
    const heard = () => parts.map((part) => ({ ...whole.heard()[0], ...part }));
    const strip = await edited({ ...whole, heard }, { language: "en", words }, { op, padding: 0.2 });
    expect(await numbersIn(strip)).toEqual([
      ...countFrom(39, 63),
      ...countFrom(120, 15),
      ...countFrom(144, 27),
    ]);
  });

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
    ["has no sound", [], 90],
    ["is another part of the file", [[90, 150, 6]], 90],
    // A sound runs into it from frame 84, and is not cut through.
    ["is the next scene of the file", [[90, 150, 3]], 84],
  ])("keeps B-roll between talking clips that %s", async (_, bRoll, first) => {
    const whole = await stripOf(clip);
    const parts = [[0, 90, 0], ...bRoll, [150, 240, 5]];
    const heard = parts.map(([from, to, at]) => ({ ...whole.heard()[0], from, to, at }));
    const transcript = { language: "en", words: [words[0], words[2]] };
    const strip = await edited({ ...whole, heard: () => heard }, transcript, {
      op,
      min_silence_duration: 0.5,
      padding: 0.2,
    });
    expect(await numbersIn(strip)).toEqual([...countFrom(39, 27), ...countFrom(first, 171 - first)]);
  });
});
