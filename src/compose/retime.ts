import { once } from "../core/memo.ts";
import { clamp, firstIndex } from "../core/numbers.ts";
import { cutAt, eachFrame, fpsOf, framesIn, lengthOf, type Rate, sameRate } from "../core/time.ts";
import { carry, inputEnd, mappedLength, type Piece, positionIn, type TimeMap } from "../core/time-map.ts";
import { keepFrames, restamp, table } from "../media/filter.ts";
import type { Graph, Pad } from "../media/graph.ts";
import { blended, concatenated, type Format } from "./pads.ts";
import { retimedSound } from "./sound/retimed.ts";
import { type Stretch, type Strip, stretchesIn } from "./strip.ts";

export interface Retiming {
  /** The result's rate, if it is not the strip's. */
  rate?: Rate;
  /** In slow motion, mix neighbouring frames rather than repeat them. */
  blend?: boolean;
  /** A map of its own for the sound. */
  soundMap?: TimeMap;
}

const EPSILON = 1e-6;

/** Plays a strip through a time map. Trims, speeds, freezes, removals and rate changes are all this. */
export function retime(strip: Strip, map: TimeMap, retiming: Retiming = {}): Strip {
  const { rate = strip.rate, blend = false, soundMap = map } = retiming;
  const jumps = once(() =>
    map.filter((piece, index) => skipsInput(map[index - 1], piece)).map(({ from }) => from),
  );
  const sound = once(() => retimedSound(strip, soundMap, rate));
  return {
    ...strip,
    rate,
    frames: mappedLength(map),
    async picture(graph, range, size) {
      const pads: Pad[] = [];
      for (const run of cutAt(range, framesIn(jumps(), range))) {
        const positions = eachFrame(run, (frame) =>
          clamp(shownPosition(map, frame, blend), 0, strip.frames - 1),
        );
        const needed = { from: Math.floor(positions[0] ?? 0), to: Math.ceil(positions.at(-1) ?? 0) + 1 };
        const input = await strip.picture(graph, needed, size);
        const wanted = positions.map((position) => position - needed.from);
        pads.push(resampled(graph, input, wanted, lengthOf(needed), { ...strip, size, rate }));
      }
      return concatenated(graph, pads, rate);
    },
    sound: (reader, range) => sound()(reader, range),
    stretches: once(() => map.flatMap((piece) => stretchesOf(strip, piece, sameRate(rate, strip.rate)))),
    seen: once(() => strip.seen().flatMap((passage) => carry(passage, map))),
    clock: once(() => strip.clock().flatMap((piece) => carry(piece, map))),
    heard: once(() => strip.heard().flatMap((passage) => carry(passage, soundMap))),
  };
}

/** The same seconds at another rate, in `frames` frames, starting `phase` input frames in. */
export function conform(strip: Strip, rate: Rate, frames: number, phase = 0): Strip {
  if (sameRate(rate, strip.rate) && frames === strip.frames) return strip;
  return retime(strip, [{ from: 0, to: frames, at: phase, speed: fpsOf(strip.rate) / fpsOf(rate) }], {
    rate,
  });
}

function skipsInput(previous: Piece | undefined, piece: Piece): boolean {
  return previous !== undefined && piece.at > inputEnd(previous) + 1 + EPSILON;
}

/** The input frame to show, with a fraction if it is to be blended with the next. */
function shownPosition(map: TimeMap, frame: number, blend: boolean): number {
  const piece = map[firstIndex(map, ({ to }) => to > frame)];
  const speed = piece?.speed ?? 1;
  const position = piece ? positionIn(piece, frame) : frame;
  if (blend && speed < 1) return Math.round(position * 256) / 256;
  // Sampling a little late picks the nearest frame when dropping, and repeats evenly when slowing.
  return Math.floor(position + Math.min(speed, 1) / 2 - (speed > 0 ? EPSILON : -EPSILON));
}

function resampled(graph: Graph, input: Pad, positions: number[], inputFrames: number, format: Format): Pad {
  const pick = (pad: Pad, round: (position: number) => number): Pad => {
    const frames = positions.map(round);
    // Each input frame is stamped with the first output frame that shows it or a later one. The rate
    // filter then repeats a frame until the next stamp, and of frames with one stamp keeps the last.
    const stamps = eachFrame({ from: 0, to: inputFrames + 1 }, (n) =>
      firstIndex(frames, (frame) => frame >= n),
    );
    const whole = { from: 0, to: frames.length };
    return graph.chain(pad, ...restamp(format.rate, table(stamps)), ...keepFrames(whole, format.rate));
  };
  if (positions.every(Number.isInteger)) return pick(input, Math.floor);
  const [earlier, later] = graph.fork(input);
  const weights = positions.map((position) => position % 1);
  return blended(graph, format, pick(earlier, Math.floor), pick(later, Math.ceil), weights);
}

function stretchesOf(strip: Strip, piece: Piece, keepsRate: boolean): Stretch[] {
  const used = { from: piece.at, to: inputEnd(piece) };
  const isPlain = keepsRate && piece.speed === 1 && Number.isInteger(piece.at) && used.to <= strip.frames;
  if (isPlain) return stretchesIn(strip.stretches(), used, piece.from - piece.at);
  const edges = stretchesIn(strip.stretches(), used).map(
    ({ from }) => piece.from + (from - piece.at) / piece.speed,
  );
  return cutAt(piece, edges.map(Math.round));
}
