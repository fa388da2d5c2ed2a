import { once } from "../core/memo.ts";
import { type Interval, overlap, type Range, toSamples, united, without } from "../core/time.ts";
import { joinAt, mixed, type Part, type Sound } from "./sound/sound.ts";
import type { Passage, Strip } from "./strip.ts";

/** Further either way than any sound reaches. */
const ALL_TIME: Range = { from: -1e15, to: 1e15 };

/** A strip with `cover` in place of its sound wherever a chosen passage plays one of some seconds of its source. */
export function bleeped(
  strip: Strip,
  isChosen: (passage: Passage) => boolean,
  bleeps: readonly Interval[],
  cover: Sound,
): Strip {
  const wanted = joined(bleeps);
  const sound = once(() => {
    const windows = united(
      ALL_TIME,
      strip.heard().flatMap((passage) => (isChosen(passage) ? samplesOf(wanted, passage, strip) : [])),
    );
    const playing =
      (sound: Sound) =>
      ({ from, to }: Range): Part => ({ sound, offset: 0, rise: joinAt(from), fall: joinAt(to) });
    return mixed([...without(ALL_TIME, windows).map(playing(strip.sound)), ...windows.map(playing(cover))]);
  });
  const marked = (passage: Passage): Passage =>
    isChosen(passage) ? { ...passage, bleeps: joined([...(passage.bleeps ?? []), ...wanted]) } : passage;
  return {
    ...strip,
    sound: (reader, range) => sound()(reader, range),
    heard: once(() => strip.heard().map(marked)),
  };
}

/** The samples in which a passage plays those of some seconds that are not bleeped yet. */
function samplesOf(bleeps: readonly Interval[], passage: Passage, { frames, rate }: Strip): Range[] {
  const { from, to, at, speed } = passage;
  if (speed === 0) return [];
  // A J or L cut plays the sound beyond a strip's ends.
  const reach = { from: from > 0 ? from : -Infinity, to: to < frames ? to : Infinity };
  const frameOf = (seconds: number): number => from + (seconds - at) / speed;
  const framesOf = ({ start, end }: Interval): Range => ({ from: frameOf(start), to: frameOf(end) });
  const done = (passage.bleeps ?? []).map(framesOf);
  return bleeps
    .flatMap((bleep) => overlap(framesOf(bleep), reach) ?? [])
    .flatMap((range) => without(range, done))
    .map((range) => ({ from: toSamples(range.from, rate), to: toSamples(range.to, rate) }));
}

/** In order, and with those that overlap made one. */
function joined(intervals: readonly Interval[]): Interval[] {
  const ranges = intervals.map(({ start, end }) => ({ from: start, to: end }));
  return united(ALL_TIME, ranges).map(({ from, to }) => ({ start: from, end: to }));
}
