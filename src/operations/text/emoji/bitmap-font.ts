import { readFile } from "node:fs/promises";
import { digest } from "../../../core/digest.ts";
import { tableIn } from "../font-tables.ts";

/** An emoji as a font stores it. */
export interface Bitmap {
  /** Stands for the content in cache keys. */
  readonly identity: string;
  readonly png: Buffer;
}

/** The pictures for an emoji: one, or one for each part of a sequence that the font lacks. None if it lacks a part. */
export type BitmapFont = (emoji: string) => Bitmap[];

// The layout of OpenType's CBLC and CBDT tables.
const FIRST_STRIKE = 8;
const RANGE_RECORD_BYTES = 8;
const INDEX_HEADER_BYTES = 8;
const WITH_32_BIT_OFFSETS = 1;
const PNG_WITH_SMALL_METRICS = 17;
const SMALL_METRICS_BYTES = 5;

/** Opens a font that holds its glyphs as PNG files, as Noto Color Emoji does. Undefined for other fonts. */
export async function openBitmapFont(path: string): Promise<BitmapFont | undefined> {
  const file = await readFile(path);
  const [index, data] = [tableIn(file, "CBLC"), tableIn(file, "CBDT")];
  if (!index || !data) return undefined;
  const face = (await import("fontkit")).create(file);
  if ("fonts" in face) return undefined;
  // fontkit can find the font's ligatures, but makes no glyphs where there are no outlines.
  Object.assign(face, { getGlyph: (id: number, codePoints = []) => ({ id, codePoints, advanceWidth: 0 }) });
  return (emoji) => {
    const { glyphs } = face.layout(emoji.replaceAll("\ufe0f", ""));
    if (glyphs.some(({ id }) => id === 0)) return [];
    return glyphs.flatMap(({ id }) => {
      const png = pngOf(id, index, data);
      return png ? { identity: digest(png.toString("base64")), png } : [];
    });
  };
}

function pngOf(glyph: number, index: Buffer, data: Buffer): Buffer | undefined {
  const ranges = index.readUInt32BE(FIRST_STRIKE);
  for (let range = 0; range < index.readUInt32BE(FIRST_STRIKE + 8); range++) {
    const record = ranges + range * RANGE_RECORD_BYTES;
    const [first, last] = [index.readUInt16BE(record), index.readUInt16BE(record + 2)];
    if (glyph < first || glyph > last) continue;
    const header = ranges + index.readUInt32BE(record + 4);
    const [indexFormat, imageFormat] = [index.readUInt16BE(header), index.readUInt16BE(header + 2)];
    if (indexFormat !== WITH_32_BIT_OFFSETS || imageFormat !== PNG_WITH_SMALL_METRICS) return undefined;
    const startOf = (id: number): number =>
      index.readUInt32BE(header + 4) + index.readUInt32BE(header + INDEX_HEADER_BYTES + 4 * (id - first));
    const image = data.subarray(startOf(glyph) + SMALL_METRICS_BYTES, startOf(glyph + 1));
    return image.length > 0 ? image.subarray(4, 4 + image.readUInt32BE()) : undefined;
  }
  return undefined;
}
