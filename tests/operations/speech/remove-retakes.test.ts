import { expect, it } from "vitest";
import { retime } from "../../../src/compose/retime.ts";
import { flaggedIn } from "../../../src/compose/strip.ts";
import { textOf } from "../../../src/core/speech.ts";
import { keeping } from "../../../src/core/time-map.ts";
import { INTENDED, ROUGH_CUT, ramblingTake } from "../../support/rambling.ts";
import { plainWords } from "../../support/speech.ts";
import { stripOf, tryOn } from "../../support/strips.ts";
import { edited, editedWithCuts, shareLeft } from "./tightening.ts";

const op = "remove_retakes";
const { file, words } = await ramblingTake();
const transcript = { language: "en", words };
const whole = await stripOf(file);
const left = (strip) => textOf(words.filter((word) => shareLeft(strip, word) > 0.5));
const frameOf = (text) => Math.round(30 * (words.find((word) => word.text === ` ${text}`).end + 0.3));

it.each([
  ["first", ROUGH_CUT],
  ["last", [{ op: "speed_change", speed: 1.25 }, ...ROUGH_CUT.toReversed()]],
])("leaves every intended word whole, and no other, when it comes %s", async (_, operations) => {
  const strip = await edited(whole, transcript, ...operations);
  expect(plainWords(left(strip))).toEqual(plainWords(INTENDED));
  const cutThrough = ({ start, end }) => Math.abs(shareLeft(strip, { start, end }) - 0.5) < 0.4;
  expect(words.filter(cutThrough)).toEqual([]);
});

it("lists each cut with its words, and leaves a take that is shielded", async () => {
  const shielded = {
    ...whole,
    heard: () => flaggedIn(whole.heard(), [{ from: 0, to: frameOf("It") }], "kept"),
  };
  const { cuts } = await editedWithCuts(shielded, transcript, { op });
  expect(cuts).toMatchObject(
    [
      "The first thing you need is the,",
      "We should,",
      "Then leave the bowl for about two days. Sorry, let me say that again.",
      "I,",
    ].map((text) => ({ source: file, reason: "retake", text, voiced: true })),
  );
});

it("keeps a take whose retake is not in the clip", async () => {
  const strip = await edited(retime(whole, keeping([{ from: 0, to: frameOf("bread.") }])), transcript, {
    op,
  });
  expect(left(strip)).toBe("Welcome back to the kitchen. Today I am going to show you how to bake bread.");
});

it("keeps an untranscribed voice between two takes", async () => {
  const [from, to] = ["Sorry,", "again."].map((text) => words.findIndex((word) => word.text === ` ${text}`));
  const given = words.toSpliced(from, to + 1 - from).with(from - 1, { ...words[from - 1], text: " hours." });
  const strip = await edited(whole, { language: "en", words: given }, { op });
  expect(left(strip)).toMatch(/a little\. (Sorry, )?let me say that again\. Then leave/);
});

it("warns when there is nothing to remove", async () => {
  const { strip, warnings } = await tryOn(file, [{ op }], { words: words.slice(-16) });
  expect([strip.frames, warnings]).toMatchObject([whole.frames, [{ code: "no_retakes" }]]);
});
