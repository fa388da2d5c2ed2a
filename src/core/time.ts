import { firstIndex, roundTo } from "./numbers.ts";

/** Frames per second, as an exact fraction. */
export interface Rate {
  readonly num: number;
  readonly den: number;
}

/** Frames or samples from `from` up to, but not including, `to`. */
export interface Range {
  readonly from: number;
  readonly to: number;
}

/** Seconds, which stay true whatever the frame rate. */
export interface Interval {
  readonly start: number;
  readonly end: number;
}

/** For a value that is still being built. */
export type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

export const SAMPLE_RATE = 48_000;

export function makeRate(num: number, den = 1): Rate {
  let [divisor, rest] = [num, den];
  while (rest) [divisor, rest] = [rest, divisor % rest];
  return { num: num / divisor, den: den / divisor };
}

/** The rate that a typed number stands for: 29.97 is 30000/1001. */
export function rateFromFps(fps: number): Rate {
  const whole = Math.round(fps * 1.001);
  const isNtsc = (whole % 24 === 0 || whole % 15 === 0) && Math.abs(whole / 1.001 - fps) < 0.005;
  return isNtsc ? makeRate(whole * 1000, 1001) : makeRate(Math.round(fps * 1000), 1000);
}

export function fpsOf(rate: Rate): number {
  return rate.num / rate.den;
}

export function sameRate(a: Rate, b: Rate): boolean {
  return a.num * b.den === b.num * a.den;
}

/** The nearest frame boundary. */
export function toFrames(seconds: number, rate: Rate): number {
  return Math.round((seconds * rate.num) / rate.den + 1e-9);
}

export function toSeconds(frames: number, rate: Rate): number {
  return (frames * rate.den) / rate.num;
}

export function toRange({ start, end }: Interval, rate: Rate): Range {
  return { from: toFrames(start, rate), to: toFrames(end, rate) };
}

export function toInterval({ from, to }: Range, rate: Rate): Interval {
  return { start: toSeconds(from, rate), end: toSeconds(to, rate) };
}

/** Seconds as replies give them. Three decimals name the same frame again at any allowed rate. */
export function shownSeconds(frames: number, rate: Rate): number {
  return roundTo(toSeconds(frames, rate), 3);
}

export function shownFps(rate: Rate): number {
  return roundTo(fpsOf(rate), 3);
}

/** The nearest sample. Rounding positions, never lengths, keeps error from adding up. */
export function toSamples(frames: number, rate: Rate): number {
  return Math.round((frames * rate.den * SAMPLE_RATE) / rate.num);
}

export function lengthOf(range: Range): number {
  return range.to - range.from;
}

export function shift(range: Range, by: number): Range {
  return { from: range.from + by, to: range.to + by };
}

export function overlap(a: Range, b: Range): Range | undefined {
  const shared = { from: Math.max(a.from, b.from), to: Math.min(a.to, b.to) };
  return shared.from < shared.to ? shared : undefined;
}

/** Those of some ranges, which are in order and none inside another, that overlap `range`. */
export function overlapping<T extends Range>(ranges: readonly T[], range: Range): T[] {
  return ranges.slice(
    firstIndex(ranges, ({ to }) => to > range.from),
    firstIndex(ranges, ({ from }) => from >= range.to),
  );
}

/** Those of some frames, which are in order, that lie in `range`. */
export function framesIn(frames: readonly number[], { from, to }: Range): number[] {
  return frames.slice(
    firstIndex(frames, (frame) => frame >= from),
    firstIndex(frames, (frame) => frame >= to),
  );
}

/** Cuts a range at each of the points that lie inside it. */
export function cutAt(range: Range, points: Iterable<number>): Range[] {
  const inside = [...new Set(points)].filter((point) => point > range.from && point < range.to);
  const starts = [range.from, ...inside.sort((a, b) => a - b)];
  return starts.map((from, index) => ({ from, to: starts[index + 1] ?? range.to }));
}

export function evenParts(range: Range, count: number): Range[] {
  const edge = (index: number): number => range.from + Math.round((lengthOf(range) * index) / count);
  return Array.from({ length: count }, (_, index) => ({ from: edge(index), to: edge(index + 1) }));
}

/** What is left of a range when others, in any order, are taken out. */
export function without(range: Range, removed: readonly Range[]): Range[] {
  const left: Range[] = [];
  let from = range.from;
  for (const gap of removed.toSorted((a, b) => a.from - b.from)) {
    left.push({ from, to: Math.min(gap.from, range.to) });
    from = Math.max(from, gap.to);
  }
  return [...left, { from, to: range.to }].filter((part) => part.from < part.to);
}

/** What some parts cover of a range, with those that meet joined. */
export function united(range: Range, parts: readonly Range[]): Range[] {
  return without(range, without(range, parts));
}

/** The smallest range that holds all of some ranges. */
export function hull(ranges: readonly Range[]): Range | undefined {
  const widen = (all: Range, { from, to }: Range): Range => ({
    from: Math.min(all.from, from),
    to: Math.max(all.to, to),
  });
  return ranges[0] && ranges.reduce(widen, ranges[0]);
}

export function holds({ from, to }: Range, frame: number): boolean {
  return frame >= from && frame < to;
}

/** One value for each frame of a range. */
export function eachFrame<T>(range: Range, value: (frame: number) => T): T[] {
  return Array.from({ length: lengthOf(range) }, (_, index) => value(range.from + index));
}

/** The runs of frames or ticks inside `range` that pass a test. */
export function runsOf(range: Range, passes: (at: number) => boolean): Range[] {
  const runs: Range[] = [];
  for (let at = range.from; at < range.to; at++) {
    const from = at;
    while (at < range.to && passes(at)) at++;
    if (at > from) runs.push({ from, to: at });
  }
  return runs;
}
