import { quantile } from "../core/numbers.ts";
import { CELLS, type Sample, THUMBNAIL } from "./shots/sample.ts";

export const FLAWS = ["dark", "blurred", "shaky"] as const;
export type Flaw = (typeof FLAWS)[number];

/** A tiny picture of a frame, in base64, for `nearDuplicates`. */
export type Signature = string;

const DARK_BELOW = 50;
const BLURRED_BELOW = 0.42;
const SIGNATURE_BLOCK = { width: 4, height: 3 };
const DUPLICATE_WITHIN = 6;

export function flawsOf(sample: Sample): Flaw[] {
  const dark = quantile(sample.cells.subarray(0, CELLS), 0.97) < DARK_BELOW;
  return dark ? ["dark"] : sample.sharpness < BLURRED_BELOW ? ["blurred"] : [];
}

export function signatureOf({ cells }: Sample): Signature {
  const { width, height } = SIGNATURE_BLOCK;
  const means = new Float32Array(cells.length / (width * height));
  cells.forEach((level, cell) => {
    const row = Math.floor(cell / THUMBNAIL.width / height);
    const at = (row * THUMBNAIL.width) / width + Math.floor((cell % THUMBNAIL.width) / width);
    means[at] = (means[at] ?? 0) + level / (width * height);
  });
  return Buffer.from(Int8Array.from(means, (mean) => Math.round(mean / 2)).buffer).toString("base64");
}

/** For each signature, the index of the first earlier one that looks the same, or null. */
export function nearDuplicates(signatures: readonly Signature[]): (number | null)[] {
  const pictures = signatures.map((signature) => new Int8Array(Buffer.from(signature, "base64")));
  return pictures.map((picture, index) => {
    const first = pictures.findIndex(
      (other) =>
        other.reduce((total, level, at) => total + Math.abs(level - (picture[at] ?? 0)), 0) <
        (DUPLICATE_WITHIN * picture.length) / 6,
    );
    return first < index ? first : null;
  });
}
