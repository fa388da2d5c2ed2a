import { describe, expect, it } from "vitest";
import { colourGap, countFrom, plainClip } from "../../support/media.ts";
import { framesIn, stripOf, tryOn } from "../../support/strips.ts";
import { differing, inkIn } from "./ink.ts";
import { frameOf, said } from "./rig.ts";

const GREY = [100, 100, 100];
const wide = await plainClip(GREY, { seconds: 2, size: "480x270" });
const tall = await plainClip(GREY, { seconds: 1, size: "270x480" });

const subtitled = (clip, text, fields = {}, before = []) =>
  stripOf(clip, [...before, { op: "add_subtitles", ...fields }], { words: said(text) });

const RED = { highlight_color: [255, 0, 0], font_size: 30 };
const isRed = ([red, green]) => red > 170 && green < 80;
const isWhite = (pixel) => pixel.every((level) => level > 200);
const isDrawn = (pixel) => colourGap(pixel, GREY) > 12;

describe("add_subtitles", () => {
  it.each(["boxed", "outline", "clean", "karaoke", "pop", "pill"])(
    "shows %s cues while they are said, however it is split",
    async (style) => {
      const strip = await subtitled(wide, "Hello there. Good day", { style, window: { start: 0.3 } });
      const frames = await framesIn(strip);
      expect(differing(frames, await framesIn(await stripOf(wide)))).toEqual(countFrom(9, 30));
      expect(differing(frames, await framesIn(strip, { splits: [13, 19, 20] }))).toEqual([]);
      expect(inkIn(frames[10], isWhite).count).toBeGreaterThan(20);
    },
  );

  it("moves the highlight from word to word, and nothing else", async () => {
    const frames = await framesIn(
      await subtitled(wide, "Hello there World", { ...RED, highlight_size_multiplier: 1.3 }),
    );
    expect(differing(frames.slice(1), frames.slice(0, -1))).toEqual([5, 11, 17, 32]);
    const [first, second, third] = [6, 12, 18].map((n) => inkIn(frames[n], isRed));
    expect([first.right < second.right, second.right < third.right]).toEqual([true, true]);
    const [one, two, three] = [6, 12, 18].map((n) => inkIn(frames[n], isWhite));
    expect([two.right, two.left]).toEqual([one.right, three.left]);
    expect(first.right).toBeLessThan(one.left);
    expect(first.height / three.height).toBeCloseTo(1.3, 1);
    const boxes = [6, 12, 18].map((n) => inkIn(frames[n], isDrawn)).map(({ left, width }) => [left, width]);
    expect(new Set(boxes.map(String)).size).toBe(1);
  });

  it.each([
    ["مرحبا بكم جميعا", -1],
    ["我们|剪辑|视频", 1],
  ])("highlights %s in reading order", async (text, direction) => {
    const frames = await framesIn(await subtitled(wide, text, RED), { range: { from: 0, to: 19 } });
    const [first, second, third] = [6, 12, 18].map((n) => inkIn(frames[n], isRed).left);
    expect([Math.sign(second - first), Math.sign(third - second)]).toEqual([direction, direction]);
  });

  it("stays on its words after a speed change", async () => {
    const frames = await framesIn(
      await subtitled(wide, "Hello there World", RED, [{ op: "speed_change", speed: 2 }]),
    );
    expect(differing(frames.slice(1), frames.slice(0, -1)).slice(0, 3)).toEqual([2, 5, 8]);
  });

  it.each([
    ["Donaudampfschifffahrtsgesellschaftskapitän", {}],
    ["Extraordinarily complicated international negotiations", { style: "karaoke" }],
    ["Big words here", { font_scale: 0.5, position: [1, 1], anchor: "top-left" }],
  ])("keeps %s inside a 9:16 frame", async (text, fields) => {
    const ink = inkIn(await frameOf(await subtitled(tall, text, fields), 6), isDrawn);
    expect(ink.count).toBeGreaterThan(1000);
    expect(Math.min(ink.left, ink.top, 270 - ink.right, 480 - ink.bottom)).toBeGreaterThan(2);
  });

  it.each([
    ["top", 0.18],
    ["center", 0.5],
    ["bottom", 0.82],
  ])("lies in the %s region", async (region, height) => {
    const { top, bottom } = inkIn(await frameOf(await subtitled(wide, "Hello", { region }), 6), isDrawn);
    expect((top + bottom) / 2 / 270).toBeCloseTo(height, 2);
  });

  it("takes overrides for the box, the edge and the colours", async () => {
    const place = { position: [0.1, 0.2], anchor: "top_left", highlight_size_multiplier: 1, font_size: 60 };
    const fields = {
      ...place,
      text_color: [0, 255, 0],
      background_color: [0, 0, 255],
      background_padding: 20,
    };
    const frame = await frameOf(await subtitled(wide, "HH HH", fields), 6);
    expect(inkIn(frame, ([, , blue]) => blue > 160)).toMatchObject({ left: 48, top: 54, height: 100 });
    expect(inkIn(frame, (pixel) => colourGap(pixel, [0, 255, 0]) < 8).count).toBeGreaterThan(500);
    const edged = await frameOf(
      await subtitled(wide, "HH", { ...place, background_color: null, font_border_size: 5 }),
      6,
    );
    expect(Math.abs(inkIn(edged, isDrawn).height - 52)).toBeLessThan(3);
  });

  it("shows as many words as asked, with capitals or without", async () => {
    const lettersWith = async (fields) =>
      inkIn(
        await frameOf(await subtitled(wide, "www www www", { ...RED, ...fields }), 6),
        (pixel) => pixel[0] > 170,
      );
    const [all, one] = [
      await lettersWith({ max_words_per_cue: null }),
      await lettersWith({ max_words_per_cue: 1 }),
    ];
    expect(all.width).toBeGreaterThan(2.7 * one.width);
    expect((await lettersWith({ capitalize: false })).height).toBeLessThan(all.height - 3);
  });

  it("warns, and changes nothing, where nobody speaks", async () => {
    const { strip, errors, warnings } = await tryOn(wide, [{ op: "add_subtitles" }]);
    expect([errors, warnings]).toMatchObject([[], [{ code: "no_speech" }]]);
    expect(strip.stretches()).toMatchObject([{ verbatim: { offset: 0 } }]);
  });

  it("leaves long breaks to be copied", async () => {
    const strip = await subtitled(await plainClip(GREY, { seconds: 6 }), "Hello there");
    expect(strip.stretches().map(({ to, verbatim }) => [to, Boolean(verbatim)])).toEqual([
      [27, false],
      [180, true],
    ]);
  });
});
