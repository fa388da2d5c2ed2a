import type { Strip } from "../compose/strip.ts";
import { clamp } from "../core/numbers.ts";
import type { Rate } from "../core/time.ts";
import { shownSeconds, toFrames, toSeconds } from "../core/time.ts";
import type { OperationSpec } from "../operations/definition.ts";
import { type Clock, clipClock, translate } from "./clock.ts";
import type { Composed } from "./composer.ts";
import type { Clip } from "./edit.ts";
import { isTimed, withMoments } from "./trim.ts";

/** What an operation's times count in: some frames at a rate, and the footage that they show. */
export interface TimeBase {
  readonly clock: Clock;
  readonly rate: Rate;
  readonly frames: number;
}

export function stripTimes({ clock, rate, frames }: Strip): TimeBase {
  return { clock: clock(), rate, frames };
}

/** A clip as it is now seen. */
export function clipTimes(clip: Clip, composed: Composed, rate: Rate): TimeBase {
  return { clock: clipClock(clip, composed, rate), rate, frames: clip.frames };
}

/** An operation with its window and other moments on the same footage, counted in another time base. */
export function retimed(spec: OperationSpec, from: TimeBase, to: TimeBase): OperationSpec {
  if (!isTimed(spec)) return spec;
  const convert = (start: number, stop: number): { start: number; stop: number } => {
    const frames = { from: toFrames(start, from.rate), to: Math.min(toFrames(stop, from.rate), from.frames) };
    const found = translate(frames, from.clock, to.clock) ?? { from: 0, to: 0 };
    const seconds = (frame: number): number => shownSeconds(clamp(frame, 0, to.frames), to.rate);
    const converted = { start: seconds(found.from), stop: seconds(found.to) };
    // A time that names the same frame is given as it was typed.
    const isSame = (a: number, b: number): boolean => toFrames(a, to.rate) === toFrames(b, to.rate);
    return {
      start: isSame(converted.start, start) ? start : converted.start,
      stop: isSame(converted.stop, stop) ? stop : converted.stop,
    };
  };
  const moved = withMoments(spec, (time) => convert(time, time + toSeconds(1, from.rate)).start);
  const { start, stop }: { start?: number; stop?: number } = Object(spec.window);
  if (spec.window === undefined) return moved;
  const window = convert(start ?? 0, stop ?? Infinity);
  const isOpen = stop === undefined && toFrames(window.stop, to.rate) >= to.frames;
  return {
    ...moved,
    window: {
      start: start === undefined && window.start === 0 ? undefined : window.start,
      stop: isOpen ? undefined : window.stop,
    },
  };
}
