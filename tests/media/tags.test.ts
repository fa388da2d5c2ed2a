import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { box, fileOf, withSampleBoxes } from "./bytes.ts";

const { open } = testRuntime();
const clip = (name, args = "") => make(name, "-f lavfi -i color=s=64x32:d=0.2 -c:v libx264", args);

describe.concurrent("the time of capture", () => {
  test.for([
    ["a.mp4", "1970-01-01T00:00:07Z", null],
    ["a.mkv", "1970-01-01T00:00:00Z", null],
    ["a.mkv", "1904-01-01T00:00:00Z", null],
    ["a.mp4", "2024-05-06T07:08:09Z", "2024-05-06T07:08:09.000000Z"],
  ])("%s made at %s is %s", async ([name, time, wanted]) => {
    expect((await open(await clip(name, `-metadata creation_time=${time}`))).capturedAt).toBe(wanted);
  });

  test.for([
    ["1970:01:01 00:00:00", "1970:01:01 00:00:00", null],
    ["1970:01:01 00:00:00", "2021:02:03 04:05:06", "2021-02-03T04:05:06"],
    ["2021:02:03 04:05:06", "1965:07:08 12:00:00", "1965-07-08T12:00:00"],
  ])("a photo changed at %s and taken at %s is %s", async ([DateTime, DateTimeOriginal, wanted]) => {
    const photo = sharp({ create: { width: 8, height: 8, channels: 3, background: "red" } });
    const bytes = await photo.withExif({ IFD0: { DateTime }, IFD2: { DateTimeOriginal } }).jpeg().toBuffer();
    expect((await open(await fileOf("a.jpg", bytes))).capturedAt).toBe(wanted);
  });
});

describe.concurrent("the projection", () => {
  test("of a flat picture is null", async () => {
    expect((await open(await clip("flat.mp4"))).picture.projection).toBeNull();
  });

  test("of a stereoscopic sphere is read", async () => {
    const pose = box("prhd", 0, 90 << 16, -10 << 16, 0);
    const sphere = box("sv3d", box("svhd", 0, Buffer.of(0)), box("proj", pose, box("equi", 0, 0, 0, 0, 0)));
    const path = await withSampleBoxes(await clip("vr.mp4"), box("st3d", 0, Buffer.of(1)), sphere);
    expect((await open(path)).picture.projection).toMatchObject({
      spherical: { mapping: "equirectangular", yaw: 90, pitch: -10, roll: 0 },
      stereo: { mode: "top and bottom", inverted: false },
    });
  });
});
