import { expect, it } from "vitest";
import { BLEEP_MARGIN, masked, textOf } from "../../src/core/speech.ts";

it("masks a bleeped word, and not the short words that its margins reach", () => {
  const words = [
    { text: " a", start: 0.92, end: 1 },
    { text: " designer", start: 1, end: 1.5 },
    { text: " on", start: 1.5, end: 1.58 },
  ];
  const bleeps = [{ start: 1 - BLEEP_MARGIN, end: 1.5 + BLEEP_MARGIN }];
  expect(textOf(words.map((word) => masked(word, bleeps)))).toBe("a **** on");
});
