import { FRAMINGS, LABELS, type ShotType, TAGS } from "../../models/sight/labels.ts";
import type { EmbeddedPicture } from "../../models/sight/picture.ts";
import { meanVector } from "../../models/sight/shapes.ts";
import { type PackedGroup, type PackedVector, packGroup, packVector } from "./packed.ts";

/** What the picture model makes of a frame. It is plain JSON. */
export interface Look {
  readonly frame: number;
  /** The whole frame's unit vector. */
  readonly vector: PackedVector;
  /** Each region's vector, averaged with the whole frame's: a region alone is too easily taken for something else. */
  readonly regions: PackedGroup;
  readonly tags: readonly string[];
  readonly shotType: ShotType;
}

const MOST_TAGS = 3;
/** Hardly any picture shows this many of the tags, so the next one's similarity is chance. */
const BASELINE_RANK = 9;
/** How far a tag must be ahead of the baseline, and how far it may be behind the best one. */
const TAG = { lead: 0.018, lag: 0.02 };
/** Frames whose vectors have a dot product above the first show one subject from one place; below the second, not. */
const COSINE = { same: 0.93, different: 0.85 };

export function lookOf(frame: number, { vector, regions, similarities }: EmbeddedPicture): Look {
  const ranked = TAGS.map((tag, at) => ({ tag, fit: similarities[at] ?? 0 })).sort((a, b) => b.fit - a.fit);
  const baseline = ranked[BASELINE_RANK]?.fit ?? 0;
  const least = Math.max(baseline + TAG.lead, (ranked[0]?.fit ?? 0) - TAG.lag);
  const fitOf = (type: ShotType): number =>
    Math.max(...FRAMINGS[type].map((text) => similarities[LABELS.indexOf(text)] ?? 0));
  return {
    frame,
    vector: packVector(vector),
    regions: packGroup(regions.map((region) => meanVector([region, vector]))),
    tags: ranked.slice(0, MOST_TAGS).flatMap(({ tag, fit }) => (fit >= least ? tag : [])),
    shotType: (Object.keys(FRAMINGS) as ShotType[]).reduce((best, type) =>
      fitOf(type) > fitOf(best) ? type : best,
    ),
  };
}

/** Whether two unit vectors are of the same picture. Undefined where they leave that in doubt. */
export function areAlike(a: Float32Array, b: Float32Array): boolean | undefined {
  // Counted down by their distance, the cosine of most pairs is too low long before the end.
  let cosine = 1;
  for (let at = 0; at < a.length; at++) {
    cosine -= ((a[at] ?? 0) - (b[at] ?? 0)) ** 2 / 2;
    if (cosine < COSINE.different) return false;
  }
  return cosine >= COSINE.same || undefined;
}
