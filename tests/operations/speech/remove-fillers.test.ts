import { describe, expect, it } from "vitest";
import { textOf } from "../../../src/core/speech.ts";
import { numberedClip } from "../../support/media.ts";
import { plainWords, spokenFixture, wordErrors } from "../../support/speech.ts";
import { numbersIn, soundIn, stripOf, tryOn } from "../../support/strips.ts";
import { edited, editedWithCuts, shareLeft, transcriptIn } from "./tightening.ts";

const op = "remove_fillers";
const isFiller = ({ text }) => /^ u[mh]\b/i.test(text);

describe("remove_fillers on hesitant speech", async () => {
  const truth = spokenFixture("speech-hesitant");
  const [fillers, spoken] = [truth.words.filter(isFiller), truth.words.filter((word) => !isFiller(word))];
  const whole = await stripOf(truth.file);
  const heard = await transcriptIn(whole);
  const withoutFillers = heard.words.filter((word) => !isFiller(word));

  it.each([
    ["Whisper's transcript", heard.words],
    ["one with every filler", truth.words],
    ["one with none", withoutFillers],
  ])("drops every filler and no part of a word, given %s", async (_, words) => {
    const strip = await edited(whole, { language: "en", words }, { op });
    expect(fillers.map((filler) => shareLeft(strip, filler))).toEqual([0, 0, 0, 0]);
    expect(spoken.filter((word) => shareLeft(strip, word) < 0.999)).toEqual([]);
  });

  it.each([
    [{ op }, { op: "silence_removal", min_silence_duration: 0.2 }],
    [{ op: "silence_removal", min_silence_duration: 0.2 }, { op }],
  ])("loses no word in a second transcription after %j and %j", async (...operations) => {
    const strip = await edited(whole, heard, ...operations);
    expect(strip.frames).toBeLessThan(whole.frames - 6 * 30);
    expect(fillers.map((filler) => shareLeft(strip, filler))).toEqual([0, 0, 0, 0]);
    const again = await transcriptIn(strip);
    expect(again.words.filter(isFiller)).toEqual([]);
    // The guide's name comes out as one word or two. The tiny model also swaps a few, such as "an" for "the".
    const [said, written] = [spoken, again.words].map((words) =>
      textOf(words)
        .replace(/called .*? She/i, "called She")
        .replace("40", "forty"),
    );
    expect(plainWords(written)).toHaveLength(plainWords(said).length);
    expect(wordErrors(said, written)).toBeLessThan(4);
  });

  it("cuts no word that the transcript leaves out or has late", async () => {
    const late = (word) => ({ ...word, start: word.start + 0.6, end: word.end + 0.6 });
    for (const words of [spoken.filter((_, index) => index % 3 > 0), spoken.map(late)]) {
      const strip = await edited(whole, { language: "en", words }, { op });
      expect(spoken.filter((word) => shareLeft(strip, word) < 0.9)).toEqual([]);
    }
  });

  it("reports each cut on the source's clock, and leaves a filler that is shielded", async () => {
    const [passage] = whole.heard();
    const shielded = {
      ...whole,
      heard: () => [
        { ...passage, to: 300, kept: true },
        { ...passage, from: 300, at: 10 },
      ],
    };
    const { strip, cuts } = await editedWithCuts(
      shielded,
      { language: "en", ...truth },
      { op: "speed_change", speed: 2 },
      { op },
    );
    expect(fillers.map((filler) => shareLeft(strip, filler))).toEqual([expect.closeTo(1), 0, 0, 0]);
    expect(cuts).toMatchObject(
      fillers
        .slice(1)
        .map(({ text }) => ({ source: truth.file, reason: "filler", text: text.trim(), voiced: true })),
    );
    for (const cut of cuts) expect(shareLeft(strip, cut)).toBeCloseTo(0);
  });

  it("works after a speed change", async () => {
    const strip = await edited(whole, heard, { op: "speed_change", speed: 1.5 }, { op });
    expect(fillers.map((filler) => shareLeft(strip, filler))).toEqual([0, 0, 0, 0]);
    expect(spoken.filter((word) => shareLeft(strip, word) < 0.999)).toEqual([]);
  });
});

describe("remove_fillers", async () => {
  const hum = (pitch, start, end) => `0.3*sin(2*PI*${pitch}*t)*between(t,${start},${end})`;
  const talkAround = (sound) =>
    numberedClip({ seconds: 3, sound: `${hum(150, 0.2, 0.8)}+${sound}+${hum(150, 2.2, 2.8)}` });
  const words = [
    { text: " before", start: 0.2, end: 0.8 },
    { text: " after", start: 2.2, end: 2.8 },
  ];
  const hesitant = await talkAround(hum(140, 1.3, 1.7));

  it("cuts picture and sound together", async () => {
    const written = words.toSpliced(1, 0, { text: " um", start: 1.3, end: 1.7 });
    const strip = await stripOf(hesitant, [{ op }], { words: written });
    const numbers = await numbersIn(strip);
    expect(numbers.filter((number) => number > 36 && number < 54)).toEqual([]);
    expect(await numbersIn(strip, { splits: [20, 40] })).toEqual(numbers);
    const onsets = [6, 66].map((frame) => expect.closeTo(numbers.indexOf(frame) / 30, 2));
    expect((await soundIn(strip)).onsets()).toEqual(onsets);
  });

  it.each([
    ["noise", "0.5*(random(0)-0.5)*between(t,1.3,1.7)"],
    ["a high call", hum(330, 1.3, 1.7)],
    ["two syllables", `${hum(140, 1.2, 1.8)}*(1-0.9*between(t,1.45,1.55))`],
    ["a faint hum", `0.1*${hum(140, 1.3, 1.7)}`],
  ])("leaves %s between words", async (_, sound) => {
    const { strip, warnings } = await tryOn(await talkAround(sound), [{ op }], { words });
    expect([strip.frames, warnings]).toMatchObject([90, [{ code: "no_fillers" }]]);
  });

  it.each([
    ["en", " Um,", true],
    ["de", " äh", true],
    ["en", " Alm.", true],
    ["de", " Alm", false],
    ["pt", " um", false],
    ["de", " er", false],
    ["en", " uh-huh", false],
  ])("in %s, takes %j for a filler: %s", async (language, text, goes) => {
    const middle = { text, start: 1.3, end: 1.7 };
    const strip = await edited(
      await stripOf(hesitant),
      { language, words: words.toSpliced(1, 0, middle) },
      { op },
    );
    expect(shareLeft(strip, middle)).toBeCloseTo(goes ? 0 : 1);
  });

  it("keeps what is said on another track meanwhile", async () => {
    const whole = await stripOf(hesitant);
    const [passage] = whole.heard();
    const both = { ...whole, heard: () => [passage, { ...passage, from: 30, to: 60, at: 0 }] };
    const numbers = await numbersIn(
      await edited(
        both,
        { language: "en", words: words.toSpliced(1, 0, { text: " um", start: 1.3, end: 1.7 }) },
        { op },
      ),
    );
    expect(numbers.filter((number) => number >= 36 && number < 54)).toHaveLength(18);
  });
});
