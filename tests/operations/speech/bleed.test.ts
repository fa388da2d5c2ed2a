import fc from "fast-check";
import { expect, it } from "vitest";
import { withoutBleed } from "../../../src/operations/speech/bleed.ts";

/** A word every 0.3 s. A dash is one that the microphone missed. */
const heard = (microphone, text, at = 0) =>
  text
    .split(" ")
    .map((word, index) => ({
      microphone,
      text: ` ${word}`,
      start: at + 0.3 * index,
      end: at + 0.3 * index + 0.28,
    }))
    .filter(({ text }) => text !== " -");
const kept = (...lists) =>
  withoutBleed(
    lists.flat().sort((a, b) => a.start - b.start),
    (word) => word,
  )
    .map(({ text }) => text.trim())
    .join(" ");

it("keeps one reading of each word, also where the far microphone mishears or misses one", () => {
  const near = heard("a", "So the the first thing we did");
  expect(kept(near, heard("b", "so, the the thirst thing - did.", 0.1))).toBe(
    "So the the first thing we did",
  );
});

it("keeps what only one microphone has, and two people who talk at once", () => {
  expect(kept(heard("a", "we drove - north"), heard("b", "we drove far north", 0.05))).toBe(
    "we drove far north",
  );
  expect(kept(heard("a", "we drove north"), heard("b", "not so fast", 0.1))).toBe(
    "we not drove so north fast",
  );
});

it("keeps a word that is said again after a cut to another file", () => {
  expect(kept(heard("a", "it was so"), heard("b", "so we left", 0.9), heard("a", "then", 3))).toBe(
    "it was so so we left then",
  );
});

it("gives any text once, from any number of microphones that time it a little apart", () => {
  const words = fc.array(fc.constantFrom("a", "the", "so", "film"), { minLength: 1, maxLength: 30 });
  const delays = fc.array(fc.integer({ min: 0, max: 200 }), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(words, delays, (list, late) => {
      const text = list.join(" ");
      expect(kept(...late.map((delay, index) => heard(`m${index}`, text, delay / 1000)))).toBe(text);
    }),
    { seed: 1 },
  );
});
