import { quantile } from "../core/numbers.ts";
import { type Sample, THUMBNAIL } from "./shots/sample.ts";

export const FLAWS = ["dark", "blurred", "shaky"] as const;
export type Flaw = (typeof FLAWS)[number];

/** How a shot looks at one moment. */
export interface Look {
  /** The luma of its brightest parts, counted from black. */
  readonly highlights: number;
  readonly sharpness: number;
  readonly shake: number;
}

/** A picture of 8 by 6 cells in three planes, in base64, for `nearDuplicates`. */
export type Signature = string;

const DARK_BELOW = 45;
const BLURRED_BELOW = 0.52;
const SHAKY_ABOVE = 0.006;

const BLOCK = { width: 4, height: 3 };
/** Signatures that are closer than this, in levels, show the same view. */
const DUPLICATE_WITHIN = 10;

/** The flaws that last for most of a shot. */
export function flawsOf(looks: readonly Look[]): Flaw[] {
  const usual = (measure: keyof Look): number =>
    quantile(
      looks.map((look) => look[measure]),
      0.5,
    );
  // In the dark, edges and movement are mostly noise.
  if (usual("highlights") < DARK_BELOW) return ["dark"];
  const present = {
    dark: false,
    blurred: usual("sharpness") < BLURRED_BELOW,
    shaky: looks.length > 2 && usual("shake") > SHAKY_ABOVE,
  };
  return FLAWS.filter((flaw) => present[flaw]);
}

export function signatureOf({ cells }: Pick<Sample, "cells">): Signature {
  const { width, height } = BLOCK;
  const means = new Float32Array(cells.length / (width * height));
  cells.forEach((level, cell) => {
    const row = Math.floor(cell / THUMBNAIL.width / height);
    const at = (row * THUMBNAIL.width) / width + Math.floor((cell % THUMBNAIL.width) / width);
    means[at] = (means[at] ?? 0) + level / (width * height);
  });
  // Halved, luma and colour alike fit a signed byte.
  return Buffer.from(Int8Array.from(means, (mean) => Math.round(mean / 2)).buffer).toString("base64");
}

/** The mean difference between two signatures, in levels of luma and colour together. */
export function signatureDistance(a: Signature, b: Signature): number {
  return distanceUpTo(Infinity, pictureOf(a), pictureOf(b));
}

/** For each signature, the index of the first earlier one that looks the same, or null. */
export function nearDuplicates(signatures: readonly Signature[]): (number | null)[] {
  const pictures = signatures.map(pictureOf);
  return pictures.map((picture, index) => {
    const first = pictures.findIndex(
      (other) => distanceUpTo(DUPLICATE_WITHIN, picture, other) < DUPLICATE_WITHIN,
    );
    return first < index ? first : null;
  });
}

function pictureOf(signature: Signature): Int8Array {
  return new Int8Array(Buffer.from(signature, "base64"));
}

/** Stops counting at `limit`, which most pairs reach within a few cells. */
function distanceUpTo(limit: number, a: Int8Array, b: Int8Array): number {
  const perStep = 2 / (a.length / 3);
  let total = 0;
  for (let at = 0; at < a.length && total < limit; at++)
    total += perStep * Math.abs((a[at] ?? 0) - (b[at] ?? 0));
  return total;
}
