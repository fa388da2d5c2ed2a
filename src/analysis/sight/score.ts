// A search spends its time here. It scores the mean of every look's regions, then the regions of the likeliest looks.
import { sum } from "../../core/numbers.ts";
import { REGIONS, WIDTH } from "../../models/sight/shapes.ts";
import { levelsOf, OFFSETS, type PackedGroup } from "./packed.ts";

/** The regions of a source's looks. */
export interface RegionTable {
  /** The means' levels, four to a word: the first four of every look, then the next four of every look, and so on. */
  readonly words: Int32Array;
  readonly meanSteps: Float32Array;
  readonly offsets: DataView;
  readonly offsetSteps: Float32Array;
}

/** A description's vector times `SCALE`, in whole numbers, which are quicker to multiply. */
export interface Description {
  readonly factors: Int32Array;
  /** For each four places, their product with each possible byte of offsets. */
  readonly products: Int32Array;
}

/** At this scale, a description's product with a vector's levels stays within 32 bits. */
const SCALE = 2 ** 16;
const FOURS = WIDTH / 4;
/** How many looks' regions a search scores: all of two hours' footage, and the likeliest of more. */
const SHORTLIST = 2000;

export function regionTableOf(groups: readonly PackedGroup[]): RegionTable {
  const words = new Int32Array(groups.length * FOURS);
  const offsets = Buffer.alloc(groups.length * REGIONS * FOURS);
  for (const [look, group] of groups.entries()) {
    const own = new Int32Array(levelsOf(group.mean).buffer);
    for (let at = 0; at < FOURS; at++) words[at * groups.length + look] = own[at] ?? 0;
    offsets.write(group.offsets, look * REGIONS * FOURS, "base64");
  }
  return {
    words,
    meanSteps: Float32Array.from(groups, ({ mean }) => mean.step),
    offsets: new DataView(offsets.buffer, offsets.byteOffset, offsets.length),
    offsetSteps: Float32Array.from(groups.flatMap(({ steps }) => steps)),
  };
}

export function descriptionOf(vector: Float32Array): Description {
  const factors = Int32Array.from(vector, (value) => Math.round(value * SCALE));
  const products = new Int32Array(FOURS * 256).map((_, at) => {
    let total = 0;
    for (let place = 0; place < 4; place++)
      total += (OFFSETS[(at >> (2 * place)) & 3] ?? 0) * (factors[4 * (at >> 8) + place] ?? 0);
    return total;
  });
  return { factors, products };
}

/** For each look, the mean of its regions' dot products with a description. */
export function meanScoresOf({ words, meanSteps }: RegionTable, { factors }: Description): Float32Array {
  const totals = new Int32Array(meanSteps.length);
  for (let four = 0; four < FOURS; four++)
    addProducts(totals, words.subarray(four * totals.length), factors.subarray(4 * four));
  return meanSteps.map((step, look) => ((totals[look] ?? 0) * step) / SCALE);
}

/** The least of some sources' mean scores that is on the shortlist. */
export function cutoffOf(meanScores: readonly Float32Array[]): number {
  const all = new Float32Array(sum(meanScores.map(({ length }) => length)));
  let filled = 0;
  for (const scores of meanScores) {
    all.set(scores, filled);
    filled += scores.length;
  }
  return all.sort().at(-SHORTLIST) ?? -Infinity;
}

/** Raises each mean score that reaches `cutoff` to the score of the look's best region. */
export function bestScoresOf(
  { offsets, offsetSteps }: RegionTable,
  { products }: Description,
  meanScores: Float32Array,
  cutoff: number,
): Float32Array {
  return meanScores.map((score, look) => {
    if (score < cutoff) return score;
    let lead = 0;
    for (let region = look * REGIONS; region < (look + 1) * REGIONS; region++) {
      const total = offsetProduct(offsets, region * FOURS, products);
      lead = Math.max(lead, total * (offsetSteps[region] ?? 0));
    }
    return score + lead / SCALE;
  });
}

/** A description's product with the offsets that begin at a byte. */
function offsetProduct(offsets: DataView, start: number, products: Int32Array): number {
  let total = 0;
  for (let table = 0, at = start; table < products.length; table += 1024, at += 4) {
    const word = offsets.getInt32(at, true);
    const low = (products[table + (word & 255)] ?? 0) + (products[table + 256 + ((word >> 8) & 255)] ?? 0);
    const high =
      (products[table + 512 + ((word >> 16) & 255)] ?? 0) + (products[table + 768 + (word >>> 24)] ?? 0);
    total = (total + low + high) | 0;
  }
  return total;
}

/** Reading four levels at once halves the time. */
function addProducts(totals: Int32Array, words: Int32Array, factors: Int32Array): void {
  const [a, b, c, d] = [factors[0] ?? 0, factors[1] ?? 0, factors[2] ?? 0, factors[3] ?? 0];
  for (let at = 0; at < totals.length; at++) {
    const word = words[at] ?? 0;
    const low = Math.imul((word << 24) >> 24, a) + Math.imul((word << 16) >> 24, b);
    const high = Math.imul((word << 8) >> 24, c) + Math.imul(word >> 24, d);
    totals[at] = (totals[at] ?? 0) + low + high;
  }
}
