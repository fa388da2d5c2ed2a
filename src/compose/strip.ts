import type { Size } from "../core/geometry.ts";
import { cutAt, overlap, overlapping, type Range, type Rate, shift, toSeconds } from "../core/time.ts";
import { type Piece, positionIn } from "../core/time-map.ts";
import type { Graph, Pad } from "../media/graph.ts";
import type { Source } from "../media/source.ts";
import type { Sound } from "./sound/sound.ts";

/**
 * A length of picture and sound: a source, a clip after some operations, or the whole programme.
 * An operation makes one strip from another. Nothing is decoded until a range is asked for, so
 * validation builds the very strips that a render plays.
 */
export interface Strip {
  readonly size: Size;
  readonly rate: Rate;
  readonly frames: number;
  readonly transparent: boolean;
  /**
   * Adds exactly the frames `range` to a graph, scaled to `size`: yuv420p (yuva420p if transparent),
   * BT.709, numbered from 0. A frame's pixels do not depend on the range that it is asked for in.
   */
  picture(graph: Graph, range: Range, size: Size): Promise<Pad>;
  readonly sound: Sound;
  /** Tiles the strip, in order. */
  stretches(): readonly Stretch[];
  /** Which parts of which sources are seen, and heard, and when. */
  seen(): readonly Passage[];
  heard(): readonly Passage[];
  /** Maps its frames to seconds on the clock that it was made from: a clip's source, or the composed tracks. */
  clock(): readonly Piece[];
}

/** Frames that are all made in the same way. A render prefers to break between stretches. */
export interface Stretch extends Range {
  /** Set if these are a source's own frames, untouched: frame `n` here is its frame `n + offset`. */
  readonly verbatim?: { readonly source: Source; readonly offset: number };
}

/** A piece of a time map whose input is seconds on a source's clock. Its ends may fall inside frames. */
export interface Passage extends Piece {
  readonly source: Source;
  /** Silenced on purpose. Its words still count for subtitles. */
  readonly muted?: boolean;
  /** In a `keep` range, so no automatic cut may remove it. */
  readonly kept?: boolean;
}

export function wholeOf(strip: Strip): Range {
  return { from: 0, to: strip.frames };
}

export function secondsOf(strip: Strip): number {
  return toSeconds(strip.frames, strip.rate);
}

/** The stretches inside `range`, cut to fit it and moved later by `by` frames. */
export function stretchesIn(all: readonly Stretch[], range: Range, by = 0): Stretch[] {
  return overlapping(all, range).flatMap(({ verbatim, ...stretch }) => {
    const inside = overlap(stretch, range);
    if (!inside) return [];
    return {
      ...shift(inside, by),
      ...(verbatim && { verbatim: { ...verbatim, offset: verbatim.offset - by } }),
    };
  });
}

/** The same stretches, with their pixels changed. */
export function touched(stretches: readonly Stretch[]): Stretch[] {
  return stretches.map(({ from, to }) => ({ from, to }));
}

/** The same passages, with whatever lies inside `window` marked as silenced. */
export function mutedIn(passages: readonly Passage[], window: Range): Passage[] {
  return passages.flatMap((passage) =>
    cutAt(passage, [window.from, window.to]).map((part) => ({
      ...passage,
      ...part,
      at: positionIn(passage, part.from),
      muted: passage.muted || overlap(part, window) !== undefined,
    })),
  );
}
