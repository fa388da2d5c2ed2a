import { areaOf } from "../core/geometry.ts";
import { mean, quantile } from "../core/numbers.ts";
import { eachFrame, lengthOf, type Range } from "../core/time.ts";
import { CELLS, type Sample, THUMBNAIL } from "./shots/sample.ts";
import { activeAreaOf } from "./shots/texture.ts";

const FLAWS = ["dark", "blurred", "shaky"] as const;
export type Flaw = (typeof FLAWS)[number];

/** How a shot looks at one moment. */
export interface Appearance {
  /** The luma of its brightest parts, counted from black. */
  readonly highlights: number;
  readonly sharpness: number;
  /** Undefined where it could not be measured. */
  readonly shake: number | undefined;
}

/** A picture of 8 by 6 cells in three planes, in base64, for `nearDuplicates`. */
export type Signature = string;

export const DARK_BELOW = 45;
const BLURRED_BELOW = 0.52;
const SHAKY_ABOVE = 0.06;

const SIGNATURE = { width: 8, height: 6 };
/** Signatures that are closer than this, in levels, show the same view. */
const DUPLICATE_WITHIN = 14;

/** The flaws that last for most of a shot. */
export function flawsOf(moments: readonly Appearance[]): Flaw[] {
  const usual = (measure: keyof Appearance): number =>
    quantile(
      moments.flatMap((moment) => moment[measure] ?? []),
      0.5,
    );
  // In the dark, edges and movement are mostly noise.
  if (usual("highlights") < DARK_BELOW) return ["dark"];
  const present = {
    dark: false,
    blurred: usual("sharpness") < BLURRED_BELOW,
    shaky: moments.length > 2 && usual("shake") > SHAKY_ABOVE,
  };
  return FLAWS.filter((flaw) => present[flaw]);
}

/** Black bars are left out, since every shot between them has them in common. */
export function signatureOf(sample: Sample): Signature {
  const active = activeAreaOf(sample);
  const columns = partsOf(THUMBNAIL.width, active.width, SIGNATURE.width);
  const rows = partsOf(THUMBNAIL.height, active.height, SIGNATURE.height);
  const levels = new Int8Array(3 * areaOf(SIGNATURE));
  let at = 0;
  for (let plane = 0; plane < sample.cells.length; plane += CELLS) {
    // Halved, luma and colour alike fit a signed byte.
    for (const ys of rows)
      for (const xs of columns) levels[at++] = Math.round(meanOver(sample, plane, ys, xs) / 2);
  }
  return Buffer.from(levels.buffer).toString("base64");
}

/** `plane` is the index of a plane's first cell. */
function meanOver({ cells }: Sample, plane: number, ys: Range, xs: Range): number {
  let total = 0;
  for (let y = ys.from; y < ys.to; y++)
    for (let x = xs.from; x < xs.to; x++) total += cells[plane + y * THUMBNAIL.width + x] ?? 0;
  return total / (lengthOf(ys) * lengthOf(xs));
}

/** Divides the middle `share` of some rows or columns into `count` parts. Neighbours may have one in common. */
function partsOf(lines: number, share: number, count: number): Range[] {
  const bar = Math.ceil((lines * (1 - share)) / 2);
  const size = (lines - 2 * bar) / count;
  return eachFrame({ from: 0, to: count }, (part) => ({
    from: bar + Math.floor(part * size),
    to: bar + Math.ceil((part + 1) * size - 1e-9),
  }));
}

/** How far each signature is from the mean of them all, in levels of luma and colour together. */
export function distancesFromMean(signatures: readonly Signature[]): number[] {
  const pictures = signatures.map(levelsOf);
  const usual = pictures[0]?.map((_, at) => mean(pictures.map((levels) => levels[at] ?? 0)));
  return pictures.map((levels) => distanceUpTo(Infinity, levels, usual ?? levels));
}

/**
 * For each signature, the index of the first earlier one that looks the same, or null. `judge` knows better
 * of some pairs, and gives undefined for the rest.
 */
export function nearDuplicates(
  signatures: readonly Signature[],
  judge: (index: number, other: number) => boolean | undefined = () => undefined,
): (number | null)[] {
  const patterns = signatures.map(patternOf);
  return patterns.map((pattern, index) => {
    // Dim or plain pictures are all close to each other, so they must be closer still.
    const limit = Math.min(DUPLICATE_WITHIN, 1 + contrastOf(pattern) / 2);
    const first = patterns.findIndex(
      (other, at) => at === index || (judge(index, at) ?? distanceUpTo(limit, pattern, other) < limit),
    );
    return first < index ? first : null;
  });
}

/** A signature's levels, with most of its exposure taken out. */
export function patternOf(signature: Signature): Float32Array {
  const levels = levelsOf(signature);
  const luma = levels.subarray(0, levels.length / 3);
  const exposure = mean(luma);
  luma.set(luma.map((level) => level - 0.8 * exposure));
  return levels;
}

/** The mean deviation of a pattern's luma. */
function contrastOf(pattern: Float32Array): number {
  const luma = pattern.subarray(0, pattern.length / 3);
  const usual = mean(luma);
  return mean(luma.map((level) => Math.abs(level - usual)));
}

function levelsOf(signature: Signature): Float32Array {
  return new Float32Array(new Int8Array(Buffer.from(signature, "base64"))).map((half) => 2 * half);
}

/** Stops counting at `limit`, which most pairs reach within a few cells. */
function distanceUpTo(limit: number, a: Float32Array, b: Float32Array): number {
  const cells = a.length / 3;
  let total = 0;
  for (let at = 0; at < a.length && total < limit; at++)
    total += Math.abs((a[at] ?? 0) - (b[at] ?? 0)) / cells;
  return total;
}
