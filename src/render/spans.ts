import { lengthOf, type Range, type Rate, toFrames } from "../core/time.ts";
import { type Stretch, stretchesIn } from "../operations/strip/strip.ts";

/** Below this, starting FFmpeg costs too much beside the work, so stretches share a span. */
const SHORTEST_SECONDS = 2;
/** Above this, a span is too coarse to spread over cores, or to lose to a crash. */
const LONGEST_SECONDS = 20;
/** Each stretch may open decoders of its own, and they take memory. */
const MOST_STRETCHES = 8;

/**
 * Cuts a range into spans, each made by one FFmpeg. They break between stretches where they can, so that
 * a change to one clip leaves the other clips' spans as they were, to be found in the cache.
 */
export function planSpans(stretches: readonly Stretch[], range: Range, rate: Rate): Range[] {
  const shortest = toFrames(SHORTEST_SECONDS, rate);
  const spans: (Range & { stretches: number })[] = [];
  for (const part of stretchesIn(stretches, range).flatMap((stretch) => evenParts(stretch, rate))) {
    const open = spans.at(-1);
    const joins =
      open && open.stretches < MOST_STRETCHES && Math.min(lengthOf(open), lengthOf(part) * 2) < shortest;
    if (joins) spans[spans.length - 1] = { from: open.from, to: part.to, stretches: open.stretches + 1 };
    else spans.push({ from: part.from, to: part.to, stretches: 1 });
  }
  return spans.map(({ from, to }) => ({ from, to }));
}

function evenParts(range: Range, rate: Rate): Range[] {
  const count = Math.ceil(lengthOf(range) / toFrames(LONGEST_SECONDS, rate));
  const edge = (index: number): number => range.from + Math.round((lengthOf(range) * index) / count);
  return Array.from({ length: count }, (_, index) => ({ from: edge(index), to: edge(index + 1) }));
}
