import { readFile } from "node:fs/promises";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { colourGap, ffmpeg, framesOf, make } from "../support/media.ts";
import { fileOf } from "./bytes.ts";
import { CARD, cardFile, expectPatches, framesAt, runtime } from "./card.ts";
import { heicOf } from "./heic.ts";

const NUMBER = 77;
const png = await ffmpeg(
  "-i",
  [await cardFile()],
  `-vf trim=start_frame=${NUMBER} -frames:v 1 -c:v png -f image2pipe -`,
);
const server = await connect();
const FINE = { quality: 100, chromaSubsampling: "4:4:4" };

const saved = (name, change) => async () => fileOf(name, await change(sharp(png)).toBuffer());

/** How each EXIF orientation from 2 to 8 stores an upright picture. */
const STORED = ["hflip", "hflip,vflip", "vflip", "transpose=0", "transpose=2", "transpose=3", "transpose=1"];

const oriented = (turn, index) => [
  `EXIF orientation ${index + 2}`,
  async () => {
    const stored = await make("stored.png", "-i", [await fileOf("card.png", png)], `-vf ${turn}`);
    return fileOf(
      "photo.JPG",
      await sharp(stored)
        .withMetadata({ orientation: index + 2 })
        .jpeg(FINE)
        .toBuffer(),
    );
  },
];

const PHOTOS = [
  ...STORED.map(oriented),
  ["16 bits", saved("deep.png", (image) => image.toColourspace("rgb16").png())],
  ["Display P3", saved("wide.png", (image) => image.withIccProfile("p3").png())],
  ["WebP", saved("a.webp", (image) => image.webp({ lossless: true }))],
  ["AVIF", saved("a.avif", (image) => image.avif({ lossless: true, effort: 0 }))],
  ["TIFF", saved("a.tif", (image) => image.tiff({ compression: "lzw" }))],
  ["a GIF of one frame", saved("a.gif", (image) => image.gif())],
  ["a name with brackets and a pattern", saved("%03d [1].png", (image) => image)],
  ["BMP", async () => make("a.bmp", "-i", [await fileOf("card.png", png)])],
  ["HEIC, turned and in Display P3", async () => fileOf("IMG_0001.HEIC", await heicOf(png))],
];

describe.concurrent("photos", () => {
  const paths = PHOTOS.map(([, make]) => make());

  test.for(PHOTOS.map(([name], index) => [name, index]))("%s", async ([, index]) => {
    const source = await runtime.open(await paths[index]);
    expect(source.picture).toMatchObject({ size: CARD, transparent: false });
    const [frame] = await framesAt(source, [{ from: 0, to: 1 }]);
    expect(frame.number).toBe(NUMBER);
    expectPatches(frame);
  });

  test("all render in one programme", async () => {
    const segments = (await Promise.all(paths)).map((source) => ({ source, duration: 0.1 }));
    const frames = await framesOf((await server.render({ segments })).output_path);
    expect(frames.map((frame) => frame.number)).toEqual(Array(3 * paths.length).fill(NUMBER));
    for (const frame of frames) expectPatches(frame, 4);
  });

  test("CMYK is converted by its profile", async () => {
    const colour = { r: 170, g: 110, b: 90 };
    const image = sharp({ create: { ...CARD, channels: 3, background: colour } }).withIccProfile("cmyk");
    const source = await runtime.open(await fileOf("print.jpg", await image.jpeg(FINE).toBuffer()));
    const [frame] = await framesAt(source, [{ from: 0, to: 1 }]);
    // Inks and back is not exact.
    expect(colourGap(frame.centre, Object.values(colour))).toBeLessThan(16);
  });

  test("what is transparent comes out over black", async () => {
    const background = { r: 200, g: 100, b: 0, alpha: 0.5 };
    const source = await fileOf(
      "logo.png",
      await sharp({ create: { ...CARD, channels: 4, background } })
        .png()
        .toBuffer(),
    );
    const [frame] = await framesOf(
      (await server.render({ segments: [{ source, duration: 0.1 }] })).output_path,
    );
    expect(colourGap(frame.centre, [100, 50, 0])).toBeLessThanOrEqual(3);
  });

  test("a panorama wider than any canvas is analysed and rendered", async () => {
    const source = await saved("panorama.jpg", (image) =>
      image.resize(20_000, 1000, { fit: "fill", kernel: "nearest" }).jpeg(),
    )();
    expect(await server.call("analyze_video", { path: source })).toMatchObject({
      width: 20_000,
      height: 1000,
    });
    const { output_path, output } = await server.render({ segments: [{ source, duration: 0.1 }] });
    expect(output.width / output.height).toBeCloseTo(20, 0);
    expect((await framesOf(output_path))[0].number).toBe(NUMBER);
  });

  test.for([0, 14, 15])("a truncated copy of photo %i says so", async (index) => {
    const bytes = await readFile(await paths[index]);
    await expect(runtime.open(await fileOf("cut", bytes.subarray(0, -150)))).rejects.toThrow(/truncated/);
  });

  test("a drawing of absurd size is refused before it is drawn", async () => {
    const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="30000" height="30000"/>';
    await expect(runtime.open(await fileOf("vast.svg", svg))).rejects.toThrow(/megapixels/);
  });
});
