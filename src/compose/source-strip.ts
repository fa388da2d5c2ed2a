import { lengthOf, type Range, SAMPLE_RATE, shift, toSamples, toSeconds } from "../core/time.ts";
import { isStill, type Source } from "../media/source.ts";
import { NOTHING, solid } from "./pads.ts";
import { confined, delayed, type Sound, silence } from "./sound/sound.ts";
import type { Passage, Strip } from "./strip.ts";

/** Sound has no picture of its own, so it shows a clear frame of this size. */
const SOUND_ONLY_SIZE = { width: 1280, height: 720 };

/** Frames `range` of a source, as they are. */
export function sourceStrip(source: Source, range: Range): Strip {
  const { picture, rate } = source;
  const frames = lengthOf(range);
  const speed = isStill(source) ? 0 : toSeconds(1, rate);
  const passage: Passage = { from: 0, to: frames, at: range.from * speed, speed, source };
  return {
    size: picture?.size ?? SOUND_ONLY_SIZE,
    rate,
    frames,
    transparent: picture?.transparent ?? true,
    picture: async (graph, wanted, size) =>
      picture
        ? graph.read(source, shift(wanted, range.from), { size })
        : solid(graph, { size, rate, transparent: true }, lengthOf(wanted), NOTHING),
    sound: source.sound ? delayed(sourceSound(source), -toSamples(range.from, rate)) : silence,
    stretches: () => [{ from: 0, to: frames, verbatim: { source, offset: range.from } }],
    seen: () => (picture ? [passage] : []),
    clock: () => [{ from: 0, to: frames, at: toSeconds(range.from, rate), speed: toSeconds(1, rate) }],
    heard: () => (source.sound ? [passage] : []),
  };
}

/** A source's whole sound, on its own clock. */
export function sourceSound(source: Source): Sound {
  const whole = { from: 0, to: Math.round(source.duration * SAMPLE_RATE) };
  return confined((reader, range) => reader.read(source, range), whole);
}
