import { existsSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { CLOSED_URL } from "../../scripts/closed-port.ts";
import { codesOf, connect } from "../support/client.ts";
import { ROOT, scratchFolder } from "../support/folders.ts";
import { Frame, make, numberedClip } from "../support/media.ts";

const sample = join(ROOT, "fixtures/sample.mp4");
const server = await connect();

async function view(input) {
  const { content } = await server.raw("view_footage", input);
  const jpeg = Buffer.from(content.find(({ type }) => type === "image").data, "base64");
  const { data, info } = await sharp(jpeg).raw().toBuffer({ resolveWithObject: true });
  return { ...JSON.parse(content[0].text), picture: new Frame(data, info), note: content[3]?.text };
}

const isBlue = ([red, , blue]) => blue > 200 && blue - red > 80;
const isYellow = ([red, green, blue]) => red > 180 && green > 150 && red - blue > 50;
/** How many pixels of a box pass a test. */
function count(picture, passes, { x, y, width, height }) {
  const pixels = Array.from({ length: width * height }, (_, at) =>
    picture.at(x + (at % width), y + at / width),
  );
  return pixels.filter(passes).length;
}

describe("a filmstrip", () => {
  it("shows the frames that it names, over the sound at that time", async () => {
    const source = await numberedClip({ seconds: 8, sound: "between(t,4,5)*0.5*sin(2*PI*440*t)" });
    const { times, picture, note } = await view({ source, start: 1, end: 7 });
    expect(times).toEqual([1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5]);
    expect(note).toContain("analyze_video");
    const rowHeight = picture.height / 3;
    const corners = times.map((_, at) => ({ x: (at % 4) * 192, y: Math.floor(at / 4) * rowHeight }));
    const shown = corners.map(({ x, y }) =>
      Array.from({ length: 16 }, (_, bit) =>
        picture.at(x + (bit + 0.5) * 11.75, y + 60)[1] > 127 ? 2 ** bit : 0,
      ),
    );
    expect(shown.map((bits) => bits.reduce((a, b) => a + b) / 30)).toEqual(times);
    const isLoud = ({ x, y }) => count(picture, isBlue, { x: x + 96, y: y + 124, width: 1, height: 56 }) > 30;
    expect(times.filter((_, at) => isLoud(corners[at]))).toEqual([4, 4.5]);
  });

  it("of a scene keeps to it, and has its words", async () => {
    await server.call("analyze_video", { path: sample, profile: "editing" });
    const { start, end, times, words, picture } = await view({ source: "sample#1" });
    expect([start, end]).toEqual([3.733, 7.833]);
    expect(times.filter((time) => time >= start && time < end)).toHaveLength(12);
    expect(words).toEqual((await server.call("get_transcript", { source: "sample#1", words: true })).words);
    expect(
      count(picture, isYellow, { x: 0, y: picture.height / 3 - 40, width: 768, height: 36 }),
    ).toBeGreaterThan(50);
    expect((await view({ source: "sample", end: 99 })).cuts).toEqual([3.733, 7.833]);
  });

  it("of one frame, or of over a minute of sound alone, is drawn too", async () => {
    expect((await view({ source: sample, start: 2, end: 2.01 })).times).toEqual([2]);
    const source = await make("tone.flac", "-f lavfi -i", [
      "aevalsrc='gt(t,60)*0.5*sin(2*PI*440*t)':s=8000:d=90",
    ]);
    const { times, picture } = await view({ source });
    const height = picture.height / 3;
    const loud = [0, 1, 2].map(
      (row) => count(picture, isBlue, { x: 384, y: row * height, width: 1, height }) > 30,
    );
    expect([times, loud]).toEqual([[], [false, false, true]]);
  });
});

describe("part of a frame", () => {
  it("keeps lines one pixel wide, of a frame that is too large to show whole", async () => {
    const source = await make(
      "lines.png",
      "-f lavfi -i",
      ["color=s=2400x200,format=gray,geq=255*mod(X\\,2)"],
      "-frames:v 1",
    );
    const { region, picture, note } = await view({
      source,
      time: 0,
      region: { x: 0.5, y: 0, width: 0.25, height: 0.5 },
    });
    expect([region, note]).toEqual([{ x: 1200, y: 0, width: 600, height: 100 }, undefined]);
    expect([300, 301, 302, 303].map((x) => picture.at(x, 50)[1] > 127)).toEqual([false, true, false, true]);
    expect((await view({ source })).note).toContain("shrunk to 1568x");
  });

  it("is of the frame at that time", async () => {
    const { time, picture } = await view({ source: await numberedClip({ sound: null }), time: 2.51 });
    expect([time, picture.number]).toEqual([2.5, 75]);
  });
});

it.each([
  [{ start: 99 }, "time_out_of_range"],
  [{ time: 99 }, "time_out_of_range"],
  [{ start: 5, end: 4 }, "time_out_of_range"],
  [{ time: 1, end: 4 }, "invalid_arguments"],
  [{ region: { x: 0, y: 0, width: 1, height: 1 } }, "invalid_arguments"],
  [{ time: 1, region: { x: 1, y: 0, width: 0.5, height: 1 } }, "empty_region"],
])("view_footage refuses %j", async (input, code) => {
  expect(codesOf(await server.call("view_footage", { source: sample, ...input }))).toEqual([code]);
});

it("analysis does without the picture model, and a search that cannot fetch it says so", async () => {
  const models = scratchFolder();
  const offline = await connect({ env: { REELWRIGHT_MODELS: models, HF_ENDPOINT: CLOSED_URL } });
  const { warnings } = await offline.call("analyze_video", { path: await numberedClip({ sound: null }) });
  expect(warnings.map(({ field }) => field)).toEqual(["faces", "captions"]);
  expect(existsSync(join(models, "google"))).toBe(false);
  const found = await offline.call("search_footage", { query: "a dog" });
  expect(found.searched).toEqual({ files: 1, speech: 0, captions: 0, pictures: 0 });
  expect(found.warnings).toContainEqual(
    expect.objectContaining({ code: "model_download_failed", field: "sight" }),
  );
});
