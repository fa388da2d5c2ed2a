import { describe, expect, it } from "vitest";
import { H264, make } from "../../support/media.ts";
import { framesIn, stripOf, tryOn } from "../../support/strips.ts";

const whiteCorner = "color=black:s=320x180:d=0.2,drawbox=x=160:y=90:w=160:h=90:c=white:t=fill";
const clip = await make("corner.mp4", `-f lavfi -i ${whiteCorner} ${H264}`);

async function firstFrame(operation) {
  return (await framesIn(await stripOf(clip, [operation])))[0];
}

describe("resize", () => {
  it.each([
    [{ width: 160 }, 160, 90],
    [{ height: 101 }, 180, 102],
    [{ width: 101, height: 75, round_to_even: false }, 101, 75],
  ])("gives %o its size", async (fields, width, height) => {
    const frame = await firstFrame({ op: "resize", ...fields });
    expect(frame).toMatchObject({ width, height });
    expect(frame.mean).toBeCloseTo(255 / 4, -1);
  });
});

describe("crop", () => {
  it.each([
    [{ width: 0.5, height: 0.5 }, 160, 90, 255 / 4],
    [{ width: 0.5, height: 0.5, x: 0.5, y: 0.5, mode: "custom" }, 160, 90, 255],
    [{ width: 81, height: 1, x: 201, y: 0, mode: "custom" }, 81, 180, 255 / 2],
  ])("keeps the right part for %o", async (fields, width, height, mean) => {
    const frame = await firstFrame({ op: "crop", ...fields });
    expect(frame).toMatchObject({ width, height });
    expect(frame.mean).toBeCloseTo(mean, -1);
  });

  it("refuses a box that leaves the picture", async () => {
    const { errors } = await tryOn(clip, [
      { op: "crop", width: 400, height: 100 },
      { op: "crop", width: 100, height: 100, y: 100, mode: "custom" },
    ]);
    expect(errors).toMatchObject([
      { code: "crop_exceeds_source", location: "operations[0]", field: "width", value: 400, limit: 320 },
      { code: "crop_exceeds_source", location: "operations[1]", field: "y", value: 100, limit: 80 },
    ]);
  });
});
