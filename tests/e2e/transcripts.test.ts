import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { codesOf, connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { H264, make } from "../support/media.ts";
import { edgeErrors, spokenFixture } from "../support/speech.ts";

const speech = spokenFixture("speech");
const source = await make(
  "talk.mp4",
  "-f lavfi -i testsrc2=s=160x90:r=30 -i",
  [speech.file],
  `-shortest ${H264}`,
);
const folder = scratchFolder();
const { call } = await connect();
const analyse = (options = {}) => call("analyze_video", { path: source, profile: "editing", ...options });
const read = (options = {}) => call("get_transcript", { source, ...options });
const correct = (options) => call("correct_transcript", { source, ...options });
const textsOf = ({ sentences }) => sentences.map(({ text }) => text);

await analyse();
const heard = await read({ words: true });
const indexOf = (text) => heard.words.find((word) => word.text.replace(/\W/g, "") === text).index;
const spans = heard.sentences.map(({ first_word, last_word }) => ({ from: first_word, to: last_word }));

async function exported(plan, options = {}) {
  const output_path = join(folder, "out.srt");
  const reply = await call("prepare_export", {
    plan,
    output_path,
    overwrite: true,
    wait_seconds: 100,
    ...options,
  });
  const lines = readFileSync(output_path, "utf8").split("\n");
  return { ...reply, text: lines.filter((line) => !/^\d*$|-->/.test(line)).join(" ") };
}

describe("an edit's transcript", () => {
  const plan = {
    segments: [
      { source, words: spans[2] },
      { source, words: spans[1], remove: [{ from: indexOf("best"), to: indexOf("best") }] },
    ],
  };

  it("is on the edit's clock, with each sentence's source and indices", async () => {
    const { sentences, words } = await call("get_transcript", { plan, words: true });
    expect(sentences).toMatchObject([
      { source, text: heard.sentences[2].text, first_word: spans[2].from, last_word: spans[2].to },
      {
        source,
        text: heard.sentences[1].text.replace("best ", ""),
        first_word: spans[1].from,
        last_word: spans[1].to,
      },
    ]);
    expect(words.map(({ index }) => index)).not.toContain(indexOf("best"));
    const { segment_starts } = await call("validate_edit", { plan });
    for (const [at, { start }] of sentences.entries()) expect(start - segment_starts[at]).toBeCloseTo(0.2, 0);
    expect(textsOf(await call("get_transcript", { plan, start: sentences[1].start }))).toEqual([
      sentences[1].text,
    ]);
  });

  it("is the same for the timeline", async () => {
    await call("perform_edit", { operations: [{ type: "load_plan", plan }] });
    const { sentences } = await call("get_transcript", { plan });
    expect(await call("get_transcript", { plan: "timeline" })).toMatchObject({ sentences });
  });

  it("needs a source or a plan, and a plan without errors", async () => {
    expect(codesOf(await call("get_transcript", { source, plan }))).toEqual(["invalid_arguments"]);
    const reply = await call("get_transcript", {
      plan: { segments: [{ source, words: { from: 900, to: 901 } }] },
    });
    expect(codesOf(reply)).toEqual(["word_out_of_range"]);
  });
});

describe("reset", () => {
  it("undoes the corrections of some words, or all", async () => {
    const [film, best] = [indexOf("film"), indexOf("best")];
    await correct({
      corrections: [
        { from: film, text: "movie" },
        { from: best, to: best + 1, text: "takes" },
      ],
    });
    expect((await correct({ reset: [{ from: best + 1 }] })).reset).toEqual([
      { from: best, to: best + 1, old: "takes", new: "best moments" },
    ]);
    expect(textsOf(await read())).toEqual(textsOf(heard).map((text) => text.replace("film", "movie")));
    await correct({ reset: true });
    expect(await read({ words: true })).toEqual(heard);
  });
});

describe("a translation", () => {
  const SPANISH = [
    "Toda buena película empieza con una historia.",
    "Guardamos los mejores momentos y tiramos el resto.",
  ];
  const subtitled = (segments, ...operations) => ({
    segments,
    post_operations: [...operations, { op: "add_subtitles", language: "es" }],
  });

  it("is refused until it is stored, and is then shown beside each sentence", async () => {
    expect(codesOf(await read({ language: "es" }))).toEqual(["no_translation"]);
    const corrections = SPANISH.map((text, at) => ({ from: spans[at].from, text }));
    expect(await correct({ language: "Spanish", corrections })).toMatchObject({
      language: "es",
      stored: 2,
      untranslated: [spans[2]],
    });
    const page = await read({ language: "es" });
    expect(page.sentences.map(({ translation }) => translation)).toEqual([
      ...SPANISH,
      heard.sentences[2].text,
    ]);
    expect(page).toMatchObject({ translations: ["es"], warnings: [{ code: "translation_incomplete" }] });
    expect(textsOf(page)).toEqual(textsOf(heard));
  });

  it("follows the cuts into subtitles", async () => {
    const reordered = [1, 0].map((at) => ({ source, words: spans[at] }));
    expect((await exported(subtitled(reordered))).text).toBe(`${SPANISH[1]} ${SPANISH[0]}`);
    expect((await exported({ segments: reordered }, { language: "es" })).text).toBe(
      `${SPANISH[1]} ${SPANISH[0]}`,
    );
    const half = await exported(
      subtitled([{ source, words: { from: spans[1].from, to: indexOf("moments") } }]),
    );
    expect(half.text).toBe("Guardamos los mejores momentos");
    expect(half.warnings.map(({ code }) => code)).toContain("translation_incomplete");
  });

  it("does not give a bleeped word away", async () => {
    const bleep = { op: "bleep", words: [{ from: indexOf("best"), to: indexOf("best") }] };
    const plan = subtitled([{ source, words: spans[1], operations: [bleep] }]);
    expect((await exported(plan)).text).toBe(heard.sentences[1].text.replace("best", "****"));
  });

  it("goes into a saved analysis, with what a reset needs", async () => {
    await correct({ corrections: [{ from: indexOf("film"), text: "movie" }] });
    const { path } = await call("export_analysis", { source, output_path: join(folder, "analysis.json") });
    const other = await connect();
    await other.call("import_analysis", { path });
    await other.call("correct_transcript", { source, reset: true });
    const page = await other.call("get_transcript", { source, language: "es" });
    expect([textsOf(page), page.sentences[1].translation]).toEqual([textsOf(heard), SPANISH[1]]);
  });
});

describe("the user's subtitles", () => {
  const OWN = speech.text.replace("film", "Film™").replace("moments", "‘moments’");
  /** Cues of four words, which are seconds late and know nothing of pauses. */
  function subtitleFile(name, text) {
    const stamp = (seconds) => `00:00:${String(seconds).padStart(2, "0")},000`;
    const cues = text
      .match(/(\S+\s*){1,4}/g)
      .map((cue, at) => `${at + 1}\n${stamp(2 * at + 4)} --> ${stamp(2 * at + 6)}\n<i>${cue}</i>\n`);
    writeFileSync(join(folder, name), cues.join("\n"));
    return join(folder, name);
  }

  it("become the transcript, exactly, with true word times, and keep the translation", async () => {
    await analyse({ subtitles: subtitleFile("talk.srt", OWN) });
    const page = await read({ words: true, language: "es" });
    expect(textsOf(page).join(" ")).toBe(OWN);
    const errors = edgeErrors(speech.words, page.words).sort((a, b) => a - b);
    expect(errors[errors.length >> 1]).toBeLessThan(0.08);
    expect(page.sentences[1].translation).toMatch(/^Guardamos.*resto\.$/);
  });

  it("stay through another analysis, and through a file for another recording", async () => {
    await analyse({ language: "en" });
    const subtitles = subtitleFile(
      "other.srt",
      "The quarterly figures were better than we had thought, and the board will meet again in May.",
    );
    expect((await analyse({ subtitles })).errors[0]).toMatchObject({
      code: "subtitles_mismatch",
      message: expect.stringContaining("other.srt"),
    });
    expect(textsOf(await read()).join(" ")).toBe(OWN);
  });

  it("give way when another transcript is asked for", async () => {
    await analyse({ vocabulary: ["story"] });
    expect(textsOf(await read())[0]).toBe(heard.sentences[0].text.replace("film", "movie"));
  });
});
