import { type Strip, stretchesIn } from "../compose/strip.ts";
import { areaOf } from "../core/geometry.ts";
import { sum } from "../core/numbers.ts";
import { evenParts, lengthOf, overlap, type Range, toFrames } from "../core/time.ts";
import { pictureOf } from "../media/source.ts";
import { CORES, HEAVY_CONCURRENCY } from "../runtime/concurrency.ts";

/** Below this, starting FFmpeg costs too much beside the work, so stretches share a span. */
const SHORTEST_SECONDS = 2;
/** Above this, a span is too coarse to spread over cores, or to lose to a crash. */
const LONGEST_SECONDS = 20;
/** Each stretch may open decoders of its own, and they take memory by their sources' size. */
const MOST_STRETCHES = 8;
const MOST_PIXELS = MOST_STRETCHES * 1920 * 1080;

/**
 * Cuts a range into spans, each made by one FFmpeg. They break between stretches where they can, so that
 * a change to one clip leaves the other clips' spans as they were, to be found in the cache.
 */
export function planSpans(strip: Strip, range: Range): Range[] {
  const { rate } = strip;
  const videos = strip.seen().filter((passage) => passage.speed > 0 && overlap(passage, range));
  const largest = videos.reduce((most, { source }) => Math.max(most, areaOf(pictureOf(source).size)), 1);
  const mostStretches = Math.min(MOST_STRETCHES, Math.ceil(MOST_PIXELS / largest));
  const shortest = toFrames(SHORTEST_SECONDS, rate);
  const spans: (Range & { stretches: number })[] = [];
  for (const part of stretchesIn(strip.stretches(), range).flatMap((stretch) =>
    evenParts(stretch, Math.ceil(lengthOf(stretch) / toFrames(LONGEST_SECONDS, rate))),
  )) {
    const open = spans.at(-1);
    const joins =
      open && open.stretches < mostStretches && Math.min(lengthOf(open), lengthOf(part) * 2) < shortest;
    if (joins) spans[spans.length - 1] = { from: open.from, to: part.to, stretches: open.stretches + 1 };
    else spans.push({ from: part.from, to: part.to, stretches: 1 });
  }
  return spans.map(({ from, to }) => ({ from, to }));
}

/**
 * The threads for each span, in order. Spans that run side by side waste least with a share of the cores
 * each; one that would be left running alone gets 0, for as many as FFmpeg likes.
 */
export function threadShares(spans: readonly Range[]): number[] {
  let later = sum(spans.map(lengthOf));
  return spans.map((span) => {
    later -= lengthOf(span);
    return later >= lengthOf(span) * (HEAVY_CONCURRENCY - 1) ? Math.ceil(CORES / HEAVY_CONCURRENCY) : 0;
  });
}
