import { setImmediate } from "node:timers/promises";
import { clamp, firstIndex } from "../../core/numbers.ts";
import { lengthOf, overlap, type Range, shift } from "../../core/time.ts";
import { CHANNELS, type PcmReader } from "../../media/pcm-reader.ts";

/**
 * Gives new interleaved stereo samples for any range. It also answers a little beyond a strip's ends,
 * with the sound that would have followed, so that joins can cross over.
 */
export type Sound = (reader: PcmReader, range: Range) => Promise<Float32Array>;

/** A sound in a mix, heard from the start of `rise` to the end of `fall`. Positions are the mix's samples. */
export interface Part {
  sound: Sound;
  /** Where the sound's own sample 0 lies. */
  offset: number;
  rise: Range;
  fall: Range;
}

/** 2.5 ms: long enough to remove a click, too short to hear. */
export const JOIN_SAMPLES = 120;

export const ALWAYS_ON: Range = { from: Number.MIN_SAFE_INTEGER, to: Number.MIN_SAFE_INTEGER + 1 };
export const NEVER_OFF: Range = { from: Number.MAX_SAFE_INTEGER - 1, to: Number.MAX_SAFE_INTEGER };

export const silence: Sound = async (_, range) => new Float32Array(lengthOf(range) * CHANNELS);

/**
 * The ramp for a hard cut. Two parts cross over it at gains that add up to 1, so a jump does not click,
 * and sound that was continuous comes through untouched.
 */
export function joinAt(sample: number): Range {
  return { from: sample - JOIN_SAMPLES, to: sample + JOIN_SAMPLES };
}

/** From 0 before a ramp to 1 after it. */
export function progress(ramp: Range, position: number): number {
  return position >= ramp.to ? 1 : clamp((position - ramp.from) / lengthOf(ramp), 0, 1);
}

export function delayed(sound: Sound, samples: number): Sound {
  return (reader, range) => sound(reader, shift(range, -samples));
}

export function withGain(sound: Sound, gainAt: (sample: number) => number): Sound {
  return async (reader, range) => {
    const samples = await sound(reader, range);
    await applyGain(samples, range, gainAt);
    return samples;
  };
}

/** Multiplies those samples of `range` that lie in `window`, in place. */
export async function applyGain(
  samples: Float32Array,
  range: Range,
  gainAt: (sample: number) => number,
  window: Range = range,
): Promise<void> {
  // Many gains on one block would otherwise keep the server from answering.
  await setImmediate();
  const [from, to] = [Math.max(range.from, window.from), Math.min(range.to, window.to)];
  for (let sample = from, index = (from - range.from) * CHANNELS; sample < to; sample++, index += CHANNELS) {
    const gain = gainAt(sample);
    samples[index] = (samples[index] ?? 0) * gain;
    samples[index + 1] = (samples[index + 1] ?? 0) * gain;
  }
}

/** Silences a sound outside `range`, with a short fade just inside each end to avoid a click. */
export function confined(sound: Sound, { from, to }: Range): Sound {
  return mixed([
    { sound, offset: 0, rise: { from, to: from + JOIN_SAMPLES }, fall: { from: to - JOIN_SAMPLES, to } },
  ]);
}

export function summed(...sounds: readonly Sound[]): Sound {
  return mixed(sounds.map((sound) => ({ sound, offset: 0, rise: ALWAYS_ON, fall: NEVER_OFF })));
}

/** Adds parts together. A read touches only the parts that it overlaps. */
export function mixed(parts: readonly Part[]): Sound {
  let reach = -Infinity;
  const placed = parts
    .toSorted((a, b) => a.rise.from - b.rise.from)
    .map((part) => {
      reach = Math.max(reach, part.fall.to);
      return { part, reach };
    });
  return async (reader, range) => {
    const samples = new Float32Array(lengthOf(range) * CHANNELS);
    for (let index = firstIndex(placed, ({ reach }) => reach > range.from); ; index++) {
      const part = placed[index]?.part;
      if (!part || part.rise.from >= range.to) return samples;
      const heard = overlap(range, { from: part.rise.from, to: part.fall.to });
      if (heard) add(samples, await ramped(part, heard)(reader, heard), (heard.from - range.from) * CHANNELS);
    }
  };
}

function ramped({ sound, offset, rise, fall }: Part, heard: Range): Sound {
  const moved = delayed(sound, offset);
  if (heard.from >= rise.to && heard.to <= fall.from) return moved;
  return withGain(moved, (sample) => progress(rise, sample) * (1 - progress(fall, sample)));
}

export function add(target: Float32Array, samples: Float32Array, at: number): void {
  for (let index = 0; index < samples.length; index++) {
    target[at + index] = (target[at + index] ?? 0) + (samples[index] ?? 0);
  }
}
