import { rm } from "node:fs/promises";
import sharp from "sharp";
import { expect, test } from "vitest";
import { keyframeJpeg } from "../../src/analysis/keyframe.ts";
import { make, numberedClip } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";

const runtime = testRuntime();
const { signal } = new AbortController();

test("a keyframe shows the frame that was asked for, and is cached", async () => {
  const source = await runtime.open(await numberedClip({ seconds: 2, sound: null }));
  const jpeg = await keyframeJpeg(runtime, source, 43, signal);
  const bars = await sharp(jpeg).resize(16, 1, { fit: "fill" }).greyscale().raw().toBuffer();
  expect(bars.reduce((number, level, bit) => number + (level > 127 ? 2 ** bit : 0), 0)).toBe(43);
  await rm(source.path);
  expect(await keyframeJpeg(runtime, source, 43, signal)).toEqual(jpeg);
});

test("twelve keyframes of pure noise fit in a reply", async () => {
  const noise = await make("noise.png", "-f lavfi -i color=gray:s=800x800,noise=alls=100 -frames:v 1");
  const jpeg = await keyframeJpeg(runtime, await runtime.open(noise), 0, signal);
  expect(12 * jpeg.toString("base64").length).toBeLessThan(1e6);
});

test("a photo that is stored sideways stands upright, at 768 px", async () => {
  const path = await make("plain.jpg", "-f lavfi -i testsrc2=s=1280x720 -frames:v 1");
  await sharp(path).withMetadata({ orientation: 6 }).toFile(`${path}.jpg`);
  const jpeg = await keyframeJpeg(runtime, await runtime.open(`${path}.jpg`), 0, signal);
  expect(await sharp(jpeg).metadata()).toMatchObject({ width: 432, height: 768 });
});
