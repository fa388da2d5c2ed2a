import { createRequire } from "node:module";
import { describe, expect, it } from "vitest";
import { unbreakableParts } from "../../../src/operations/text/wrap.ts";
import { colourGap, countFrom, plainClip } from "../../support/media.ts";
import { framesIn, stripOf, tryOn } from "../../support/strips.ts";
import { differing, inkIn } from "./ink.ts";

const GREY = [100, 100, 100];
const clip = await plainClip(GREY, { seconds: 1, size: "480x270" });
const title = (fields) => ({
  op: "text_overlay",
  text: "HH",
  position: [0.5, 0.5],
  font_size: 40,
  ...fields,
});
const shown = async (fields) =>
  (await framesIn(await stripOf(clip, [title(fields)]), { range: { from: 0, to: 1 } }))[0];
const inkOf = async (fields) => inkIn(await shown(fields), ([red]) => red > 160);
const isBox = ([red]) => red < 70;
const fontFile = (name) => createRequire(import.meta.url).resolve(`@expo-google-fonts/${name}.ttf`);

describe("text_overlay", () => {
  it("draws inside its window and nowhere else, however it is split", async () => {
    const fields = { window: { start: 0.2, stop: 0.9 }, animation: "pop", style: "clean" };
    const strip = await stripOf(clip, [title(fields)]);
    const frames = await framesIn(strip);
    expect(differing(frames, await framesIn(await stripOf(clip)))).toEqual(countFrom(6, 21));
    expect(differing(frames, await framesIn(strip, { splits: [8, 16, 24] }))).toEqual([]);
  });

  it("sets text of the given size and colour on a padded box at its anchor", async () => {
    const frame = await shown({
      anchor: "top_left",
      position: [0.1, 0.2],
      font_size: 100,
      text_color: [255, 220, 0],
    });
    const [box, letters] = [inkIn(frame, isBox), inkIn(frame, ([red]) => red > 160)];
    expect(box).toMatchObject({ left: 48, top: 54, height: 124 });
    expect(Math.abs(letters.height - 70)).toBeLessThan(2);
    expect(Math.abs(letters.left - box.left - (box.right - letters.right))).toBeLessThan(2);
    expect(colourGap(frame.at(letters.left + 8, letters.top + 20), [255, 220, 0])).toBeLessThan(4);
    expect(colourGap(frame.at(52, 58), [37, 37, 37])).toBeLessThan(3);
  });

  it("has no box when told so, and an edge in the outline style", async () => {
    expect(inkIn(await shown({ background_color: null }), isBox).count).toBe(0);
    const edge = inkIn(await shown({ style: "outline" }), isBox);
    expect(Math.abs(edge.height - (await inkOf({})).height - 6)).toBeLessThan(2);
  });

  // The box is as wide as the typed characters, so any that libass took for a command would leave it too wide.
  it.each([
    '100% "it\'s": a, b;',
    "H\\NH\\nH\\hH",
    "H{\\b1}H\\{H\\}H",
    "{H}\\",
    "中文字幕测试",
    "مرحبا بالعالم",
    "नमस्ते क्षत्रिय",
    "Привет world",
  ])("shows %s as typed", async (text) => {
    const frame = await shown({ text, font: "lato-bold", background_padding: 4, max_width: 1 });
    const [box, letters] = [inkIn(frame, isBox), inkIn(frame, ([red]) => red > 160)];
    expect(Math.abs(box.width - 8 - letters.width)).toBeLessThan(8);
    expect(letters.height).toBeGreaterThan(25);
    expect(letters.height).toBeLessThan(55);
  });

  it("keeps leading spaces and empty lines", async () => {
    const [plain, indented] = [
      await inkOf({ anchor: "top_left" }),
      await inkOf({ anchor: "top_left", text: "\n    HH" }),
    ];
    expect(indented.left - plain.left).toBeGreaterThan(28);
    expect(indented.left - plain.left).toBeLessThan(40);
    expect(indented.top - plain.top).toBe(50);
  });

  it("joins Arabic letters, and ends the sentence on the left", async () => {
    const frame = await shown({ text: "سسسس." });
    const letters = inkIn(frame, ([red]) => red > 160);
    const hasInk = (x) => countFrom(letters.top, letters.height).some((y) => frame.at(x, y)[0] > 160);
    const gaps = countFrom(0, letters.width).filter((x) => !hasInk(letters.left + x));
    expect(gaps.length).toBeGreaterThan(0);
    expect(Math.max(...gaps)).toBeLessThan(20);
  });

  it.each(["one two three four five six", "我们在这里剪辑视频，然后导出成片。"])("wraps %s", async (text) => {
    const letters = await inkOf({ text, max_width: 0.5 });
    expect(letters.width).toBeLessThanOrEqual(240);
    expect(letters.height).toBeGreaterThan(100);
  });

  it("keeps punctuation with its word", () => {
    expect(unbreakableParts("  a well-known (fact) 你好，“世界”。")).toEqual([
      "  a ",
      "well-",
      "known ",
      "(fact) ",
      "你好，",
      "“世界”。",
    ]);
  });

  it("warns of text outside the frame, unless it moves in", async () => {
    const outside = title({ position: [1, 0.5] });
    expect((await tryOn(clip, [outside])).warnings).toMatchObject([{ code: "text_outside_frame" }]);
    const keyframes = [
      { time: 0, position: [1, 0.5] },
      { time: 0.5, position: [0.5, 0.5] },
    ];
    expect((await tryOn(clip, [{ ...outside, keyframes }])).warnings).toEqual([]);
  });

  it("draws the longest text, and refuses a line too large to draw", async () => {
    expect((await inkOf({ text: "word ".repeat(1000) })).height).toBeGreaterThan(240);
    const { errors } = await tryOn(clip, [title({ text: "W".repeat(5000), font_size: 2000 })]);
    expect(errors).toMatchObject([{ code: "limit_exceeded", field: "font_size" }]);
  });

  it("draws on a frame of odd size", async () => {
    const odd = { op: "resize", width: 161, height: 91, round_to_even: false };
    const strip = await stripOf(clip, [odd, title({ anchor: "bottom_right", position: [1, 1] })]);
    const [frame] = await framesIn(strip, { range: { from: 0, to: 1 } });
    expect(inkIn(frame, isBox)).toMatchObject({ right: 161, bottom: 91, height: 64 });
  });
});

describe("fonts", () => {
  it("differ, and come from font_filename before font", async () => {
    const widths = [];
    for (const font of ["anton", "bebas-neue", "lato-bold", "poppins-bold"]) {
      widths.push((await inkOf({ font, text: "Hamburg" })).width);
    }
    expect(new Set(widths).size).toBe(4);
    const fromFile = await inkOf({
      text: "Hamburg",
      font: "lato-bold",
      font_filename: fontFile("anton/400Regular/Anton_400Regular"),
    });
    expect(fromFile.width).toBe(widths[0]);
  });

  it("tell apart two faces of one family", async () => {
    const light = await inkOf({ font_filename: fontFile("poppins/300Light/Poppins_300Light") });
    expect(light.count).toBeLessThan((await inkOf({})).count / 2);
  });

  it("are refused if the file is no font", async () => {
    const { errors } = await tryOn(clip, [title({ font_filename: clip })]);
    expect(errors).toMatchObject([{ code: "font_unreadable", field: "font_filename" }]);
  });

  it("are refused, with the characters named, if none has them", async () => {
    const { errors } = await tryOn(clip, [title({ text: "a 中 \u{10FFFD}" })]);
    expect(errors).toMatchObject([{ code: "font_missing_glyphs", value: ["\u{10FFFD}"] }]);
    expect(errors[0].message).toMatch(/U\+10FFFD.*font_filename/);
  });
});

describe("motion", () => {
  it("follows keyframes from the window's start, each value by itself", async () => {
    const keyframes = [
      { time: 0, position: [0.25, 0.5], scale: 1 },
      { time: 0.4, position: [0.75, 0.5], opacity: 1 },
      { time: 0.2, scale: 2 },
      { time: 0.6, opacity: 0 },
    ];
    const frames = await framesIn(await stripOf(clip, [title({ keyframes, window: { start: 0.2 } })]));
    const poseAt = (n) => {
      const { left, right, height } = inkIn(frames[n], isBox);
      return [(left + right) / 2, height];
    };
    expect([6, 9, 18].map(poseAt)).toEqual([
      [120, 64],
      [180, 96],
      [360, 128],
    ]);
    expect(colourGap(frames[21].at(360, 76), [69, 69, 69])).toBeLessThan(3);
    expect(inkIn(frames[24], (pixel) => colourGap(pixel, GREY) > 2).count).toBe(0);
  });

  it.each([
    ["fade", { top: 0, height: 0 }],
    ["pop", { top: 1, height: -1 }],
    ["slide", { top: 1, height: 0 }],
  ])("comes and goes with %s", async (animation, change) => {
    const frames = await framesIn(await stripOf(clip, [title({ animation })]));
    const [early, held] = [1, 15].map((n) => inkIn(frames[n], ([red]) => red < 96));
    const sign = (difference) => (Math.abs(difference) < 2 ? 0 : Math.sign(difference));
    expect({ top: sign(early.top - held.top), height: sign(early.height - held.height) }).toEqual(change);
    expect(inkIn(frames[1], ([red]) => red > 220).count).toBe(0);
    expect(differing([frames[1], frames[15]], [frames[28], await shown({})])).toEqual([]);
  });
});
