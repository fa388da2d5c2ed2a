import { lengthOf, overlap, overlapping, type Range } from "../../core/time.ts";
import type { View } from "../shots/views.ts";
import type { Sight } from "./index.ts";
import type { Look } from "./look.ts";
import { type RegionTable, regionTableOf } from "./score.ts";

/** A source's `Sight`, laid out for searching. */
export interface PictureIndex {
  readonly views: readonly View[];
  readonly looks: readonly Pick<Look, "frame" | "tags">[];
  readonly regions: RegionTable;
}

/** A stretch of a shot that fits a description, and the look in it that fits best. */
export interface SightMatch extends Range {
  readonly score: number;
  readonly look: Pick<Look, "frame" | "tags">;
}

/** What scores less is not there. */
export const LEAST_SCORE = 0.073;
/** A match takes in the views beside its best one for as long as they score within this of it. */
const SAME_SUBJECT = 0.02;

export function pictureIndexOf({ views, looks }: Sight): PictureIndex {
  return {
    views,
    looks: looks.map(({ frame, tags }) => ({ frame, tags })),
    regions: regionTableOf(looks.map(({ regions }) => regions)),
  };
}

/** The best `limit` stretches, best first. None crosses from one of `shots` into the next, or overlaps another. */
export function sightingsIn(
  { views, looks }: PictureIndex,
  scores: ArrayLike<number>,
  shots: readonly Range[],
  limit: number,
): SightMatch[] {
  const byFrame = new Map(looks.map((look, index) => [look.frame, { look, score: scores[index] ?? 0 }]));
  const pieces = shots.flatMap((shot) =>
    overlapping(views, shot).flatMap((view) => {
      const [range, scored] = [overlap(view, shot), byFrame.get(view.frame)];
      return range && scored ? { ...range, ...scored, shot, taken: false } : [];
    }),
  );
  const peaks = [...pieces.entries()]
    .filter(([, { score }]) => score >= LEAST_SCORE)
    .sort(([, a], [, b]) => b.score - a.score || lengthOf(b) - lengthOf(a));
  const sightings: SightMatch[] = [];
  for (const [at, peak] of peaks) {
    if (sightings.length === limit) break;
    if (peak.taken) continue;
    const least = Math.max(LEAST_SCORE, peak.score - SAME_SUBJECT);
    const reach = (step: number): Range => {
      let last: Range = peak;
      for (let index = at + step; ; index += step) {
        const next = pieces[index];
        if (!next || next.taken || next.shot !== peak.shot || next.score < least) return last;
        next.taken = true;
        last = next;
      }
    };
    peak.taken = true;
    sightings.push({ from: reach(-1).from, to: reach(1).to, score: peak.score, look: peak.look });
  }
  return sightings;
}
