import { firstIndex } from "./numbers.ts";
import { lengthOf, type Range } from "./time.ts";

/** Output frames `from` to `to` play the input from position `at`, advancing by `speed` a frame. */
export interface Piece extends Range {
  readonly at: number;
  /** 0 holds one frame, in silence. */
  readonly speed: number;
}

/** Pieces that tile the output from frame 0 and never run backwards through the input. */
export type TimeMap = readonly Piece[];

/** Lays pieces end to end, dropping the empty ones. */
export function timeMap(parts: readonly { frames: number; at: number; speed: number }[]): TimeMap {
  let end = 0;
  return parts
    .filter((part) => part.frames > 0)
    .map(({ frames, at, speed }) => {
      end += frames;
      return { from: end - frames, to: end, at, speed };
    });
}

/** Plays only the given ranges of the input, which must be in order. */
export function keeping(ranges: readonly Range[]): TimeMap {
  return timeMap(ranges.map((range) => ({ frames: lengthOf(range), at: range.from, speed: 1 })));
}

export function mappedLength(map: TimeMap): number {
  return map.at(-1)?.to ?? 0;
}

export function positionIn(piece: Piece, frame: number): number {
  return piece.at + (frame - piece.from) * piece.speed;
}

export function inputEnd(piece: Piece): number {
  return positionIn(piece, piece.to);
}

/** The input position that an output frame plays. Beyond either end, the outer piece runs on. */
export function positionAt(map: TimeMap, frame: number): number {
  const piece = map[firstIndex(map, ({ to }) => to > frame)] ?? map.at(-1);
  return piece ? positionIn(piece, frame) : frame;
}

/** Where a piece of the input is found in the output: nowhere, once, or in several parts. */
export function carry<T extends Piece>(inner: T, map: TimeMap): T[] {
  const carried: T[] = [];
  for (let index = firstIndex(map, (piece) => inputEnd(piece) >= inner.from); ; index++) {
    const outer = map[index];
    if (!outer || outer.at >= inner.to) return carried;
    const first = Math.max(outer.at, inner.from);
    const last = Math.min(inputEnd(outer), inner.to);
    const at = positionIn(inner, first);
    if (outer.speed === 0) {
      carried.push({ ...inner, from: outer.from, to: outer.to, at, speed: 0 });
    } else if (last > first) {
      const frameOf = (position: number): number => outer.from + (position - outer.at) / outer.speed;
      carried.push({
        ...inner,
        from: frameOf(first),
        to: frameOf(last),
        at,
        speed: inner.speed * outer.speed,
      });
    }
  }
}
