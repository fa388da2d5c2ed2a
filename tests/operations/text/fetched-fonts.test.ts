import { once } from "node:events";
import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { emojiIn } from "../../../src/operations/text/emoji/sequences.ts";
import { EMOJI_FONT, notoFileFor } from "../../../src/operations/text/noto.ts";
import { MODELS, scratchFolder } from "../../support/folders.ts";
import { colourGap, countFrom, plainClip } from "../../support/media.ts";
import { testRuntime } from "../../support/runtime.ts";
import { framesIn } from "../../support/strips.ts";
import { differing, inkIn } from "./ink.ts";
import { applied, frameOf, said } from "./rig.ts";

const GREY = [100, 100, 100];
const clip = await plainClip(GREY, { seconds: 1, size: "480x270" });
const TITLE = { op: "text_overlay", position: [0.5, 0.5], font_size: 60, background_color: null };
const titled = (runtime, text, fields = {}) => applied(runtime, clip, { ...TITLE, text, ...fields });
const pictureOf = async (...args) => frameOf((await titled(...args)).strip);

/** A runtime with an empty models folder, whose GitHub gives one answer to every request. */
async function servedWith(body) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const models = scratchFolder();
  const mirror = `http://127.0.0.1:${server.address().port}`;
  return {
    runtime: testRuntime({ REELWRIGHT_MODELS: models, REELWRIGHT_GITHUB_MIRROR: mirror }),
    models,
    requests,
  };
}

// macOS and Windows come with fonts for these scripts.
describe.runIf(process.platform === "linux")("a font for a script", () => {
  it("is asked for at its pinned address, and refused with the way out if another file arrives", async () => {
    const { runtime, models, requests } = await servedWith("a login page");
    const { problem } = await titled(runtime, "வணக்கம்").catch((error) => error);
    expect(requests).toEqual([`/${notoFileFor("வ").url}`]);
    expect(problem.code).toBe("font_missing_glyphs");
    expect(problem.message).toMatch(
      /U\+0BB5.*SHA-256.*save http.* as .*NotoSansTamil-Bold\.ttf.*font_filename/,
    );
    expect(readdirSync(models)).toEqual([]);
  });

  it("is not fetched while the system has one", async () => {
    const { runtime, requests } = await servedWith("");
    expect(inkIn(await pictureOf(runtime, "مرحبا Привет")).count).toBeGreaterThan(1000);
    expect(requests).toEqual([]);
  });

  it("is drawn from the models folder, without a connection", async () => {
    const { runtime, models, requests } = await servedWith("");
    const anton = createRequire(import.meta.url).resolve(
      "@expo-google-fonts/anton/400Regular/Anton_400Regular.ttf",
    );
    copyFileSync(anton, join(models, "NotoSans-Bold.ttf"));
    const [fallback, chosen] = [
      await pictureOf(runtime, "Việt"),
      await pictureOf(runtime, "Việt", { font: "anton" }),
    ];
    expect([inkIn(fallback).count > 1000, fallback.data.equals(chosen.data), requests]).toEqual([
      true,
      true,
      [],
    ]);
  });
});

it.each([
  ["漢かカ한。！", "NotoSansCJK"],
  ["ع،؟", "NotoSansArabic"],
  ["क।", "NotoSansDevanagari"],
  ["กั้", "NotoSansThai"],
  ["Жαế", "NotoSans"],
])("%s come from %s", (text, family) => {
  for (const character of text) expect(notoFileFor(character).url).toContain(`/${family}-Bold`);
});

const SEQUENCES = ["👩🏽‍💻", "👨‍👩‍👧‍👦", "👍🏿", "🇧🇷", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", "🏳️‍🌈", "1️⃣", "❤️"];

it("emoji are told from text as whole sequences", () => {
  expect(emojiIn(`© 12 #1 ▶ ⌚\ufe0e ${SEQUENCES.join("")} क्\u200dष`)).toEqual(SEQUENCES);
});

it("without their font, emoji are drawn in the text's colour, with a warning", async () => {
  const { strip, warnings } = await titled((await servedWith("")).runtime, "❤️");
  expect(warnings).toMatchObject([
    { code: "emoji_without_colour", message: expect.stringMatching(/NotoColorEmoji/) },
  ]);
  expect(inkIn(await frameOf(strip)).count).toBeGreaterThan(500);
});

it("without their font, subtitles leave a keyword's emoji out", async () => {
  const spec = { op: "add_subtitles", keywords: [{ word: "money", emoji: "💰" }] };
  const { strip, warnings } = await applied((await servedWith("")).runtime, clip, spec, {
    words: said("money"),
  });
  expect(warnings).toMatchObject([{ code: "emoji_without_colour" }]);
  expect(inkIn(await frameOf(strip, 6)).height).toBeLessThan(20);
});

const EMOJI_FILE = join(MODELS, "NotoColorEmoji.ttf");

describe.skipIf(!existsSync(EMOJI_FILE))("colour emoji", () => {
  const runtime = testRuntime();
  const isRed = ([red, green, blue]) => red > 180 && green < 100 && blue < 100;
  const isWhite = (pixel) => pixel.every((level) => level > 220);
  const isDrawn = (pixel) => colourGap(pixel, GREY) > 30;

  it("have their font fetched once, with its size said first", async () => {
    const { runtime, requests } = await servedWith(readFileSync(EMOJI_FILE));
    const { strip, activities, warnings } = await titled(runtime, "🟥");
    await titled(runtime, "🔥");
    expect([requests, warnings]).toEqual([[`/${EMOJI_FONT.url}`], []]);
    expect(activities[0]).toMatch(/emoji.*9\.87 MB/);
    expect(colourGap((await frameOf(strip)).at(240, 135), [244, 67, 54])).toBeLessThan(5);
  });

  it("are one picture for each sequence, unlike that of its first part", async () => {
    for (const emoji of SEQUENCES.slice(0, 3)) {
      const [whole, part] = [await pictureOf(runtime, emoji), await pictureOf(runtime, [...emoji][0])];
      expect(whole.data.equals(part.data)).toBe(false);
    }
    const all = inkIn(await pictureOf(runtime, SEQUENCES.join(""), { font_size: 40 }), isDrawn);
    expect(all.width / (1.3 * 40)).toBeCloseTo(SEQUENCES.length, 0);
    expect(inkIn(await pictureOf(runtime, "🇯🇵"), isRed).count).toBeGreaterThan(300);
  });

  it.each([
    ["HH 🟥", "right", "left", 1],
    ["שלום 🟥", "left", "right", -1],
  ])("follow the text of %s after a space", async (text, end, start, direction) => {
    const frame = await pictureOf(runtime, text);
    const gap = direction * (inkIn(frame, isRed)[start] - inkIn(frame, isWhite)[end]);
    expect([gap > 14, gap < 32]).toEqual([true, true]);
  });

  it("move and fade with their title, also off the frame, however it is split", async () => {
    const keyframes = [
      { time: 0, position: [0.5, 0.5], opacity: 1 },
      { time: 0.4, position: [1, 0.9], opacity: 0.5, scale: 2 },
    ];
    const { strip } = await titled(runtime, "🟥", { keyframes, window: { start: 0.1, stop: 0.6 } });
    const frames = await framesIn(strip);
    expect(frames.flatMap((frame, n) => (inkIn(frame, isDrawn).count ? n : []))).toEqual(countFrom(3, 15));
    expect(colourGap(frames[17].at(460, 240), [172, 84, 77])).toBeLessThan(6);
    expect(differing(frames, await framesIn(strip, { splits: [5, 11, 16] }))).toEqual([]);
  });

  it("pop up over a keyword's cue, and go with it", async () => {
    const spec = { op: "add_subtitles", style: "pop", keywords: [{ word: "love", emoji: "❤" }] };
    const { strip } = await applied(runtime, clip, spec, { words: said("I love. Yes") });
    const frames = await framesIn(strip);
    expect(frames.flatMap((frame, n) => (inkIn(frame, isRed).count ? n : []))).toEqual(countFrom(6, 12));
    expect(inkIn(frames[6], isRed).width).toBeLessThan(inkIn(frames[8], isRed).width);
    expect(inkIn(frames[14], isRed).bottom).toBeLessThan(inkIn(frames[14], isWhite).top);
    expect(differing(frames, await framesIn(strip, { splits: [7, 13, 18] }))).toEqual([]);
  });
});
