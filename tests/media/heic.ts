import { readFile } from "node:fs/promises";
import sharp from "sharp";
import { make } from "../support/media.ts";
import { fileOf } from "./bytes.ts";
import { yuv } from "./card.ts";

/** Big-endian numbers of so many bytes each. */
function numbers(bytes, ...values) {
  return Buffer.concat(
    values.map((value) => Buffer.from(value.toString(16).padStart(2 * bytes, "0"), "hex")),
  );
}

function box(type, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([numbers(4, content.length + 8), Buffer.from(type), content]);
}

function boxIn(file, type) {
  const at = file.indexOf(type) - 4;
  return file.subarray(at, at + file.readUInt32BE(at));
}

/** A picture as a phone stores it: one HEVC frame on its side, in Display P3, in the boxes of ISO 23008-12. */
export async function heicOf(png) {
  const { data, info } = await sharp(png)
    .rotate(90)
    .withIccProfile("p3")
    .png()
    .toBuffer({ resolveWithObject: true });
  const { icc } = await sharp(data).metadata();
  const stored = `-vf ${yuv("bt601", "yuv420p", "pc")} -color_range pc -colorspace smpte170m -c:v libx265`;
  const coded = "-x265-params log-level=none:lossless=1:pools=1 -tag:v hvc1";
  const video = await readFile(await make("frame.mp4", "-i", [await fileOf("p3.png", data)], stored, coded));
  const frame = boxIn(video, "mdat").subarray(8);
  const plain = numbers(4, 0);
  const properties = [
    boxIn(video, "hvcC"),
    box("ispe", numbers(4, 0, info.width, info.height)),
    box("colr", "prof", icc),
    box("irot", [1]),
  ];
  const header = (offset) =>
    Buffer.concat([
      box("ftyp", "heic", plain, "mif1heic"),
      box(
        "meta",
        plain,
        box("hdlr", plain, plain, "pict", Buffer.alloc(13)),
        box("pitm", plain, numbers(2, 1)),
        box("iloc", plain, [0x44, 0], numbers(2, 1, 1, 0, 1), numbers(4, offset, frame.length)),
        box("iinf", plain, numbers(2, 1), box("infe", [2, 0, 0, 0], numbers(2, 1, 0), "hvc1\0")),
        box(
          "iprp",
          box("ipco", ...properties),
          box("ipma", numbers(4, 0, 1), numbers(2, 1), [4, 0x81, 2, 3, 0x84]),
        ),
      ),
    ]);
  return Buffer.concat([header(header(0).length + 8), box("mdat", frame)]);
}
