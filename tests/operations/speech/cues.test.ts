import { describe, expect, it } from "vitest";
import { textOf } from "../../../src/core/speech.ts";
import { capitalized, cuesOf } from "../../../src/operations/speech/cues.ts";

/** Each word takes 0.3 s, and `|` is a pause of 0.9 s. */
function said(text) {
  const slots = text.replaceAll("|", "| | |").split(" ");
  const words = slots.map((word, n) => ({ text: ` ${word}`, start: 0.3 * n, end: 0.3 * (n + 1) }));
  return words.filter((word) => word.text !== " |");
}

const texts = (text, limits) => cuesOf(said(text), limits).map((cue) => textOf(cue.words));

describe("cuesOf", () => {
  it("breaks at sentences and pauses, but not after an abbreviation", () => {
    expect(texts("Ask Dr. Meyr. She knows | where it is")).toEqual([
      "Ask Dr. Meyr.",
      "She knows",
      "where it is",
    ]);
  });

  it("breaks a long sentence at its comma", () => {
    const cues = texts("The road was closed, so we walked there", { maxWords: 5 });
    expect(cues).toEqual(["The road was closed,", "so we walked there"]);
  });

  it("leaves no word stranded", () => {
    const cues = texts("first second third fourth fifth sixth", { maxWords: 5 });
    expect(cues).toEqual(["first second third", "fourth fifth sixth"]);
  });

  it("keeps to a number of characters, unless one word is longer", () => {
    const cues = texts("tiny word incomprehensibilities more text", { maxCharacters: 9 });
    expect(cues).toEqual(["tiny word", "incomprehensibilities", "more text"]);
  });

  it("runs on to the next cue, but does not wait through a pause", () => {
    const [first, second, third] = cuesOf(said("One. Two. | Three."));
    expect(first.end).toBe(second.start);
    expect([second.end, third.start]).toEqual([expect.closeTo(0.9), expect.closeTo(1.5)]);
  });
});

it("capitalizes sentences", () => {
  expect(textOf(capitalized(said('it is 5 p.m. now. "why?" 3rd try')))).toBe(
    'It is 5 p.m. now. "Why?" 3rd try',
  );
});
