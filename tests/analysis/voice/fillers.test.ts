import { expect, it } from "vitest";
import { envelopeOf } from "../../../src/analysis/voice/envelope.ts";
import { withFillers } from "../../../src/analysis/voice/fillers.ts";
import { unwatched } from "../../../src/core/task.ts";
import { testRuntime } from "../../support/runtime.ts";
import { spokenFixture } from "../../support/speech.ts";

const runtime = testRuntime();
const { file, words } = spokenFixture("speech-hesitant");
const envelope = await envelopeOf(runtime, await runtime.open(file), unwatched());
const at = words.findIndex(({ text }) => text === " Um.");

it.each([
  [null, " Um, um.", 0.9, true],
  [null, " I'm", 0.2, true],
  [null, " On.", 0.8, false],
  [null, " Yeah.", 0.1, false],
  [null, " at five", 0.1, false],
  [null, "", 0, false],
  [null, " Oh.", 0.2, false],
  [" Ah.", " Ah.", 0.7, false],
  [" Oh.", " Uh.", 0.7, false],
  [" Are.", " Ah.", 0.7, false],
  [" A.", " Uh.", 0.2, false],
  [" I", " Uh.", 0.9, false],
])(
  "a sound of a filler's shape, written %j and read alone as %j with %f, is one: %s",
  async (written, text, probability, isFiller) => {
    const given = written ? words.with(at, { ...words[at], text: written }) : words.toSpliced(at, 1);
    const read = async (sounds) => sounds.map(() => ({ text, probability }));
    const marked = await withFillers(envelope, { language: "en", words: given }, read);
    expect(marked[at].isFiller).toBe(isFiller);
  },
);

it("takes no sound for a filler beside a word that is timed in silence", async () => {
  const { end } = words[at];
  const given = words.with(at, { text: " Are.", start: end + 0.2, end: end + 0.3 });
  const read = async (sounds) => sounds.map(() => ({ text: " Uh.", probability: 1 }));
  expect((await withFillers(envelope, { language: "en", words: given }, read))[at]).toEqual({
    ...given[at],
    isFiller: false,
  });
});
