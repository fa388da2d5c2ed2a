import { describe, expect, it } from "vitest";
import { flatten } from "../../../src/compose/fit.ts";
import { colourGap, numberedClip } from "../../support/media.ts";
import { framesIn, tryOn } from "../../support/strips.ts";
import { columnOf, drawn, framesWith, frameWith, rowOf, spotIn, stillWith, written } from "./pictures.ts";

const GREEN = [40, 200, 90];
const black = await drawn(200, 100, () => 0);
const logo = await drawn(30, 15, () => GREEN);
const dimmed = (share) => GREEN.map((level) => level * share);
const litIn = (levels) => levels.filter((level) => level > 100).length;

describe("image_overlay", () => {
  it.each([
    [{ scale: 0.2, position: [0.9, 0.9] }, [160, 80]],
    [{ scale: 0.2, position: [0.1, 0.2], anchor: "top_left" }, [40, 30]],
    [{ scale: 0.2, position: [0.5, 0.5], anchor: "center" }, [100, 50]],
  ])("with %o has its place, size and colour", async (fields, [x, y]) => {
    const frame = await frameWith(black, { op: "image_overlay", source: logo, ...fields });
    expect(spotIn(frame)).toMatchObject({ x: expect.closeTo(x, 0), y: expect.closeTo(y, 0) });
    expect([litIn(rowOf(frame, y)), litIn(columnOf(frame, x))]).toEqual([40, 20]);
    expect(colourGap(frame.at(x, y), GREEN)).toBeLessThan(3);
  });

  it("multiplies the image's alpha by its opacity", async () => {
    const source = await drawn(20, 10, () => [...GREEN, 128]);
    const frame = await frameWith(black, { op: "image_overlay", source, opacity: 0.5 });
    expect(colourGap(frame.at(175, 88), dimmed(0.25))).toBeLessThan(4);
  });

  it("draws a tiny SVG sharply at a large size", async () => {
    const half = '<rect width="2" height="2" fill="white"/>';
    const source = await written(
      "half.svg",
      `<svg xmlns="http://www.w3.org/2000/svg" width="4" height="2">${half}</svg>`,
    );
    const row = rowOf(
      await frameWith(black, { op: "image_overlay", source, scale: 1, position: [1, 1] }),
      50,
    );
    expect(row.slice(98, 102)).toEqual([255, 255, 0, 0]);
  });

  it("shows on a clear picture, and leaves the rest clear", async () => {
    const clear = await drawn(200, 100, () => [255, 255, 255, 0]);
    const [frame] = await framesIn(flatten(await stillWith(clear, 1, { op: "image_overlay", source: logo })));
    expect(colourGap(frame.at(175, 88), GREEN)).toBeLessThan(3);
    expect(frame.centre).toEqual([0, 0, 0]);
  });
});

describe("full_image_overlay", () => {
  it("covers an odd frame without stretching the image", async () => {
    const banded = await drawn(40, 40, (_, y) => (y >= 8 && y < 32 ? GREEN : 255));
    const frame = await frameWith(await drawn(101, 41, () => 0), {
      op: "full_image_overlay",
      source: banded,
    });
    for (const colour of [frame.at(0, 0), frame.at(100, 40)])
      expect(colourGap(colour, GREEN)).toBeLessThan(4);
  });

  it("fades to its alpha inside both ends", async () => {
    const frames = await framesWith(black, 7, {
      op: "full_image_overlay",
      source: logo,
      alpha: 0.8,
      fade_time: 2 / 30,
    });
    [0, 0.4, 0.8, 0.8, 0.8, 0.4, 0].forEach((share, index) => {
      expect(colourGap(frames[index].centre, dimmed(share))).toBeLessThan(4);
    });
  });
});

describe.each(["image_overlay", "full_image_overlay"])("%s, when checked", (op) => {
  it("refuses a file that is missing or no image", async () => {
    for (const source of [`${logo}.missing`, await written("text.png", "not an image")]) {
      const { errors } = await tryOn(black, [{ op, source }]);
      expect(errors).toMatchObject([{ code: "source_unreadable", op, field: "source" }]);
    }
  });

  it("refuses an image that would be drawn too large", async () => {
    const { errors } = await tryOn(black, [{ op, source: await drawn(2, 2000, () => 0) }]);
    expect(errors).toMatchObject([{ code: "limit_exceeded", field: "source" }]);
  });

  it("warns that a video will stand still", async () => {
    const { warnings } = await tryOn(black, [{ op, source: await numberedClip({ seconds: 0.2 }) }]);
    expect(warnings).toMatchObject([{ code: "first_frame_only" }]);
  });
});
