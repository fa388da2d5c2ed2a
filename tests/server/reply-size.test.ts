import { readFileSync } from "node:fs";
import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { abridged } from "../../src/core/abridge.ts";
import { bytesIn } from "../../src/core/budget.ts";
import { problem } from "../../src/core/problem.ts";
import { failed, reply } from "../../src/server/reply.ts";
import { connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { countFrom, numberedClip } from "../support/media.ts";
import { spokenFixture } from "../support/speech.ts";

const textBytes = ({ content }) => Buffer.byteLength(content.map(({ text = "" }) => text).join(""));
const jsonOf = ({ content }) => JSON.parse(content[0].text);

describe("through a client", () => {
  let [server, source] = [];
  beforeAll(async () => {
    [server, source] = await Promise.all([connect(), numberedClip({ seconds: 1 })]);
  });

  it("one huge error fits 10 kB, and keeps its code", async () => {
    const answer = await server.raw("inspect_job_status", { job_id: "語".repeat(100_000) });
    expect(answer.isError).toBe(true);
    expect(textBytes(answer)).toBeLessThanOrEqual(10_000);
    expect(jsonOf(answer).errors).toMatchObject([{ code: "unknown_job" }]);
  });

  it("many errors fit 10 kB, and the rest are counted", async () => {
    const unknown = Object.fromEntries(countFrom(0, 500).map((n) => [`field${n}`, n]));
    const answer = await server.raw("describe_plan", unknown);
    const { errors, more_errors } = jsonOf(answer);
    expect(textBytes(answer)).toBeLessThanOrEqual(10_000);
    expect(errors.length).toBeGreaterThan(10);
    expect(errors.length + more_errors).toBe(500);
  });

  it("a plan's one huge error fits 40 kB, and is still shown", async () => {
    const answer = await server.raw("validate_edit", {
      plan: { segments: [{ scene_id: "x".repeat(200_000) }] },
    });
    expect(textBytes(answer)).toBeLessThanOrEqual(40_000);
    expect(jsonOf(answer)).toMatchObject({ valid: false, errors: [{ code: "unknown_scene_ids" }] });
  });

  it("a result of 50 kB fits 40 kB", async () => {
    const plan = { segments: countFrom(0, 350).map(() => ({ source, end: 9 })) };
    const answer = await server.raw("repair_edit", { plan });
    expect(textBytes(answer)).toBeLessThanOrEqual(40_000);
    const { path } = jsonOf(answer).omitted.fields.find(({ field }) => field === "edit");
    expect(JSON.parse(readFileSync(path, "utf8")).segments).toHaveLength(350);
  });

  it("a long transcript comes in pages of 40 kB, with every word", async () => {
    const source = spokenFixture("speech-hesitant").file;
    const spoken = (await server.call("get_transcript", { source, words: true })).words;
    const corrections = spoken.map(({ index }) => ({ from: index, text: `${"語".repeat(150)}.` }));
    await server.call("correct_transcript", { source, corrections });
    const pages = [];
    for (let start = 0; start !== undefined; start = pages.at(-1).next_start) {
      const answer = await server.raw("get_transcript", { source, start, words: true });
      expect(textBytes(answer)).toBeLessThanOrEqual(40_000);
      pages.push(jsonOf(answer));
    }
    expect(pages.length).toBeGreaterThan(1);
    expect(pages.flatMap(({ words }) => words.map(({ index }) => index))).toEqual(
      countFrom(0, spoken.length),
    );
  });
});

describe("any result", () => {
  it("with many long fields gives the first ones whole, and a file of them all", () => {
    const texts = Object.fromEntries(countFrom(0, 2000).map((n) => [`scene${n}`, "word ".repeat(100)]));
    const answer = reply(texts, scratchFolder());
    const { omitted, ...shown } = jsonOf(answer);
    expect(textBytes(answer)).toBeLessThanOrEqual(40_000);
    expect(textBytes(answer)).toBeGreaterThan(39_000);
    expect(Object.entries(shown)).toEqual(Object.entries(texts).slice(0, Object.keys(shown).length));
    expect(JSON.parse(readFileSync(omitted.path, "utf8"))).toEqual(texts);
  });

  it("fits, with its labels, its note and its images, and so does any error", () => {
    const text = fc
      .tuple(fc.constantFrom("a", "\u0001", "😀", '"'), fc.constantFrom(1, 300, 9000, 60_000))
      .map(([character, count]) => character.repeat(count));
    const field = fc.oneof(text, fc.array(text, { maxLength: 3 }), fc.record({ text }));
    const fields = fc.dictionary(fc.string(), field, { maxKeys: 12 });
    const folder = scratchFolder();
    fc.assert(
      fc.property(fields, fields, text, fc.nat(12), (outer, inner, note, count) => {
        const images = countFrom(0, count).map(() => ({ label: note, data: "" }));
        const bytes = textBytes(reply({ ...outer, result: { ...inner, images, note } }, folder));
        expect(bytes).toBeLessThanOrEqual(40_000);
        // The densest JSON takes a token for two bytes, and a picture one for 750 pixels.
        expect(bytes / 2 + (count * 768 ** 2) / 750).toBeLessThanOrEqual(25_000);
        const refusal = failed([problem("code", note, { value: outer, detail: inner })]);
        expect(textBytes(refusal)).toBeLessThanOrEqual(10_000);
        expect(jsonOf(refusal).errors).toMatchObject([{ code: "code" }]);
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  it("is abridged to the size asked for, and left alone if it fits", () => {
    fc.assert(
      fc.property(
        fc.jsonValue({ stringUnit: "binary" }),
        fc.integer({ min: 4, max: 200 }),
        (value, bytes) => {
          expect(bytesIn(abridged(value, bytes))).toBeLessThanOrEqual(bytes);
          if (bytesIn(value) <= bytes) expect(abridged(value, bytes)).toBe(value);
        },
      ),
      { seed: 1, numRuns: 2000 },
    );
  });
});
