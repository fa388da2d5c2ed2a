import { reversalBreaks } from "../compose/reverse.ts";
import { type Strip, stretchesIn } from "../compose/strip.ts";
import { areaOf, type Size } from "../core/geometry.ts";
import { clamp, sum } from "../core/numbers.ts";
import {
  cutAt,
  evenParts,
  framesIn,
  lengthOf,
  overlapping,
  type Range,
  type Rate,
  toFrames,
} from "../core/time.ts";
import { pictureOf } from "../media/source.ts";
import { CORES, HEAVY_CONCURRENCY } from "../runtime/concurrency.ts";

/** Below this, starting FFmpeg costs too much beside the work, so stretches share a span. */
const SHORTEST_SECONDS = 2;
/** Above this, a span is too coarse to spread over cores, or to lose to a crash. */
const LONGEST_SECONDS = 20;
/**
 * One FFmpeg cannot keep two cores busy while it filters, so a longer stretch is shared by two. It costs few bytes,
 * as x264 would put a keyframe after 250 frames anyway.
 */
const HALVED_SECONDS = 8;
/** Each stretch may open decoders of its own, and they take memory by their sources' size. */
const MOST_STRETCHES = 8;
const MOST_PIXELS = MOST_STRETCHES * 1920 * 1080;
/** A span counts as having company if the other slots are busy for this share of its time. */
const BUSY_SHARE = 0.8;
/** x265 refuses more. */
const MOST_THREADS = 16;

/**
 * Cuts ranges, which are in order, into spans that one FFmpeg each will make. Spans end between stretches
 * where they can, so that after a change to one clip the other clips' spans are still found in the cache.
 */
export function planSpans(strip: Strip, wanted: readonly Range[]): Range[] {
  const turns = reversalBreaks(strip.seen());
  const ranges = wanted.flatMap((range) => cutAt(range, framesIn(turns, range)));
  const largest = new Map<Range, number>();
  const cuts = new Set<number>();
  for (const passage of strip.seen()) {
    cuts.add(Math.floor(passage.from)).add(Math.ceil(passage.from));
    if (passage.speed === 0) continue;
    const pixels = areaOf(pictureOf(passage.source).size);
    for (const range of overlapping(ranges, passage))
      largest.set(range, Math.max(pixels, largest.get(range) ?? 0));
  }
  return ranges.flatMap((range) => {
    const most = Math.min(MOST_STRETCHES, Math.ceil(MOST_PIXELS / (largest.get(range) ?? 1)));
    return spansIn(strip, range, most, cuts);
  });
}

/** `cuts` are the frames on which a source starts to play, and so may need a decoder. */
function spansIn(strip: Strip, range: Range, mostStretches: number, cuts: ReadonlySet<number>): Range[] {
  const shortest = toFrames(SHORTEST_SECONDS, strip.rate);
  const parts = stretchesIn(strip.stretches(), range).flatMap((stretch) =>
    evenParts(stretch, partsFor(lengthOf(stretch), strip.rate)),
  );
  const spans: { from: number; to: number }[] = [];
  let stretches = 0;
  for (const part of parts) {
    const open = spans.at(-1);
    const isShort = open !== undefined && lengthOf(open) < shortest;
    // The edge of an effect's window opens no decoder, so any number of them fit in a short span.
    const joins =
      stretches < mostStretches ? isShort || lengthOf(part) * 2 < shortest : isShort && !cuts.has(part.from);
    if (open && joins) open.to = part.to;
    else spans.push({ from: part.from, to: part.to });
    stretches = open && joins ? stretches + 1 : 1;
  }
  return spans;
}

function partsFor(frames: number, rate: Rate): number {
  const fewest = frames > toFrames(HALVED_SECONDS, rate) ? 2 : 1;
  return Math.max(fewest, Math.ceil(frames / toFrames(LONGEST_SECONDS, rate)));
}

/**
 * The threads for each span, in order. Spans that run side by side waste least with a share of the cores
 * each; one that would be left running alone gets `alone`, which is 0 for as many as FFmpeg likes.
 */
export function threadShares(spans: readonly Range[], alone: number): number[] {
  let later = sum(spans.map(lengthOf));
  // The frame counts at which each of the slots falls free.
  const slots: number[] = Array(HEAVY_CONCURRENCY).fill(0);
  return spans.map((span) => {
    const [start = 0, ...others] = slots.sort((a, b) => a - b);
    slots[0] = start + lengthOf(span);
    later -= lengthOf(span);
    const beside = later + sum(others.map((end) => end - start));
    return beside >= BUSY_SHARE * lengthOf(span) * others.length
      ? Math.ceil(CORES / HEAVY_CONCURRENCY)
      : alone;
  });
}

/**
 * The threads that x264 would take on this machine: one and a half for each core, with two rows of macroblocks
 * for each. Its output depends on their number, which a worker must therefore not choose for itself.
 */
export function threadsAsHere({ height }: Size): number {
  return clamp(Math.floor(Math.min(CORES * 1.5, Math.ceil(height / 16) / 2)), 1, MOST_THREADS);
}
