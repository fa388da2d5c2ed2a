import { join } from "node:path";
import sharp from "sharp";
import { beforeAll, expect, test } from "vitest";
import { filter } from "../../../src/media/filter.ts";
import { rawFrames } from "../../../src/media/frames.ts";
import { Graph } from "../../../src/media/graph.ts";
import { scratchFolder } from "../../support/folders.ts";
import { colourGap, H264, make } from "../../support/media.ts";
import { framesIn, stripOf, tryOn } from "../../support/strips.ts";

const SIGN = `<svg xmlns="http://www.w3.org/2000/svg" width="560" height="270">
  <rect width="560" height="270" fill="#9cc4ec"/><rect y="220" width="560" height="50" fill="#5d7a45"/>
  <rect x="275" y="150" width="10" height="100" fill="#777"/>
  <path d="M255 40h50l35 35v50l-35 35h-50l-35-35v-50z" fill="#c1121c" stroke="#fff" stroke-width="4"/>
  <path fill="none" stroke="#fff" stroke-width="5" stroke-linejoin="round" d="M251 84h-15v16h15v16h-17
    M256 84h20m-10 0v34 M283 84h16v32h-16z M309 118v-34h15v17h-15"/></svg>`;

const GREEN = [0, 255, 0];
const OVERLAY = {
  op: "object_detection_overlay",
  class_filter: ["Stop sign"],
  box_color: GREEN,
  line_thickness: 0.0125,
};

let clip: string;
/** The sign is 120 px across, and the camera pans past it. */
const signAt = (frame) => ({ left: 220 - 4 * frame, right: 340 - 4 * frame, top: 40, bottom: 160 });

beforeAll(async () => {
  const picture = join(scratchFolder(), "sign.png");
  await sharp(Buffer.from(SIGN)).toFile(picture);
  clip = await make(
    "sign.mp4",
    "-loop 1 -r 10 -i",
    [picture],
    "-t 2 -vf crop=480:270:4*n:0,scale=out_color_matrix=bt709",
    H264,
  );
});

const framesWith = async (fields, options) =>
  framesIn(await stripOf(clip, [{ ...OVERLAY, ...fields }]), options);
const indices = (count, passes) => Array.from({ length: count }, (_, index) => index).filter(passes);
const greenInRow = (frame, y) => indices(frame.width, (x) => colourGap(frame.at(x, y), GREEN) < 6);
const greenInColumn = (frame, x) => indices(frame.height, (y) => colourGap(frame.at(x, y), GREEN) < 6);

test("a box of the given colour follows the object inside the window, and no other pixel changes", async () => {
  const plain = await framesIn(await stripOf(clip));
  const frames = await framesWith({ window: { start: 0.5, stop: 1.5 } });
  expect(indices(20, (n) => !frames[n].data.equals(plain[n].data))).toEqual(indices(15, (n) => n >= 5));
  for (let n = 5; n < 15; n++) {
    const { left, right, bottom } = signAt(n);
    const row = greenInRow(frames[n], 100);
    expect(Math.abs(row[0] - left)).toBeLessThan(15);
    expect(Math.abs(row.at(-1) - right)).toBeLessThan(15);
    expect(Math.abs(greenInColumn(frames[n], left + 60).at(-1) - bottom)).toBeLessThan(15);
    const below = 3 * 480 * (bottom + 20);
    expect(frames[n].data.subarray(below).equals(plain[n].data.subarray(below))).toBe(true);
  }
});

test("the pixels are the same however the render is split", async () => {
  const whole = await framesWith({});
  const split = await framesWith({}, { splits: [3, 4, 11] });
  expect(split.map((frame, n) => frame.data.equals(whole[n].data))).toEqual(Array(20).fill(true));
});

test("the fields size the line and the label, and choose what is drawn", async () => {
  const first = async (fields) => (await framesWith(fields, { range: { from: 0, to: 1 } }))[0];
  const labelWidth = (frame) => Math.max(...indices(34, () => true).map((y) => greenInRow(frame, y).length));
  const usual = await first({});
  expect(greenInRow(await first({ line_thickness: 0.04 }), 100).length).toBeGreaterThan(
    2.5 * greenInRow(usual, 100).length,
  );
  expect(labelWidth(await first({ show_confidence: false }))).toBeLessThan(labelWidth(usual) - 10);
  expect(labelWidth(await first({ label_font_size: 0.044 }))).toBeGreaterThan(1.8 * labelWidth(usual));

  const [plain] = await framesIn(await stripOf(clip), { range: { from: 0, to: 1 } });
  expect((await first({ class_filter: ["dog", "sofa"] })).distance(plain)).toBe(0);
  expect((await first({ confidence_threshold: 1 })).distance(plain)).toBe(0);
});

test("on a picture with clear parts, the box is drawn and they stay clear", async () => {
  const clear = await make(
    "clear.png",
    "-i",
    [clip],
    "-frames:v 1 -vf format=rgba,pad=520:270:color=black@0",
  );
  const strip = await stripOf(clear, [OVERLAY]);
  const graph = new Graph();
  const pad = graph.chain(await strip.picture(graph, { from: 0, to: 1 }, strip.size), filter("alphaextract"));
  const options = { folder: scratchFolder(), signal: AbortSignal.timeout(60_000) };
  const edges = [];
  for await (const alpha of rawFrames({ graph, pad, size: strip.size }, "rgb24", options))
    edges.push(alpha[0], alpha.at(-1));
  expect(edges).toEqual([255, 0]);
  const [frame] = await framesIn(strip, { range: { from: 0, to: 1 } });
  expect(Math.abs(greenInRow(frame, 100)[0] - signAt(0).left)).toBeLessThan(15);
});

test("an unknown class is refused with the nearest one, and a GPU is not promised", async () => {
  const { errors, warnings } = await tryOn(clip, [
    { ...OVERLAY, class_filter: ["person", "bycicle"] },
    { ...OVERLAY, backend: "gpu" },
  ]);
  expect(errors).toMatchObject([
    { field: "class_filter", value: "bycicle", message: expect.stringContaining('"bicycle"?') },
  ]);
  expect(warnings).toMatchObject([{ field: "backend", location: "operations[1]" }]);
});
