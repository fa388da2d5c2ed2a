import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { speakersOf } from "../../src/analysis/speakers/cluster.ts";
import { unwatched } from "../../src/core/task.ts";
import { joinedSpeakers, withEarlierIds, withSpeakers } from "../../src/project/speakers.ts";

/** Unit vectors like CAM++'s: those of one person are about 0.5 alike, and those of two about 0.1. */
function samplesOf(people, seed) {
  const noise = fc.sample(fc.integer({ min: -1000, max: 1000 }), {
    seed,
    numRuns: 192 * people.length,
    unbiased: true,
  });
  return people.map((person, index) => {
    const vector = Float32Array.from(noise.slice(192 * index, 192 * (index + 1)), (value) => value / 11_000);
    vector[0] += 0.3;
    vector[person + 1] += 0.65;
    return { vector: vector.map((value) => value / Math.hypot(...vector)), seconds: 2 };
  });
}
const inOrderOfAppearance = (labels) => labels.map((label) => [...new Set(labels)].indexOf(label));

describe("clustering", () => {
  it("finds who speaks, and how many, with or without the count", async () => {
    const people = fc.array(fc.nat(5), { minLength: 2, maxLength: 40 });
    const property = fc.asyncProperty(people, fc.nat(), fc.boolean(), async (truth, seed, isTold) => {
      const found = await speakersOf(
        samplesOf(truth, seed),
        isTold ? new Set(truth).size : undefined,
        unwatched(),
      );
      expect(inOrderOfAppearance(found)).toEqual(inOrderOfAppearance(truth));
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it("holds labels over two hours, and makes no speaker of a few odd sounds", async () => {
    // A guest leaves after ten minutes and comes back for the last five.
    const truth = Array.from({ length: 3600 }, (_, at) =>
      (at < 300 || at > 3450) && at % 3 === 0 ? 2 : (at >> 3) % 2,
    );
    const odd = [3, 4, 5, 6, 7, 8];
    const found = await speakersOf(samplesOf([...truth, ...odd], 1), undefined, unwatched());
    expect(inOrderOfAppearance(found.slice(0, truth.length))).toEqual(inOrderOfAppearance(truth));
    expect(new Set(found).size).toBe(3);
  });
});

describe("labelling", () => {
  const turn = (speaker, start, end) => ({ speaker, start, end });
  const record = (turns, more = {}) => ({ turns, count: null, corrections: [], names: {}, ...more });
  const words = "So that is all. Yes, I agree."
    .split(" ")
    .map((text, at) => ({ text, start: 0.3 * at, end: 0.3 * (at + 1) }));
  const labels = (speakers) =>
    withSpeakers(words, speakers)
      .map(({ speaker }) => speaker[1])
      .join("");

  it("moves a change of speaker that is a word off to the sentence's end", () => {
    expect(labels(record([turn("S1", 0, 1), turn("S2", 1, 3)]))).toBe("1111222");
  });

  it("gives no word to a murmur under the speaker, and obeys a correction", () => {
    const turns = [turn("S1", 0, 3), turn("S2", 0.3, 0.6)];
    expect(labels(record(turns))).toBe("1111111");
    expect(labels(record(turns, { corrections: [turn("S2", 0.3, 0.6)] }))).toBe("1211111");
  });

  it("keeps each person's id, and so their name, when speakers are found again", () => {
    const earlier = record([turn("S1", 0, 10), turn("S2", 10, 20)], { names: { S2: "Ben" } });
    const again = [turn("S1", 0, 2), turn("S2", 2, 10), turn("S3", 10, 20)];
    expect(withEarlierIds(again, earlier).map(({ speaker }) => speaker)).toEqual(["S3", "S1", "S2"]);
    expect(joinedSpeakers(record(again, { names: { S2: "Ana", S3: "B." } }), earlier).names).toEqual({
      S1: "Ana",
      S2: "Ben",
    });
  });
});
