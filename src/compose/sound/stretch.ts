import { memo } from "../../core/memo.ts";
import { lengthOf, overlap } from "../../core/time.ts";
import { CHANNELS, type PcmReader } from "../../media/pcm-reader.ts";
import { add, type Sound } from "./sound.ts";

// Changes tempo and keeps pitch, by overlapping grains where their waveforms match (WSOLA). Each grain is
// taken from where the time map says, so unlike FFmpeg's atempo this follows a ramp and cannot drift.

/** Samples between grains. A grain is twice as long. */
const HOP = 720;
/** A grain may move by 10 ms either way, which spans a period of the lowest voice. */
const LEEWAY = 480;
const COARSE_STEP = 4;
const REMEMBERED_GRAINS = 16;

const HANN = Float32Array.from(
  { length: 2 * HOP },
  (_, index) => Math.sin((Math.PI * index) / (2 * HOP)) ** 2,
);

interface Grain {
  samples: Float32Array;
  /** What follows the grain's middle in the input, as mono: the next grain should resemble it. */
  sequel: Float32Array;
}

/** `positionAt` gives the input sample that an output sample plays. */
export function stretched(sound: Sound, positionAt: (sample: number) => number): Sound {
  // Each view of a reader hears its own sound.
  const grainsOf = new WeakMap<PcmReader, Map<number, Grain>>();

  async function grainAt(reader: PcmReader, index: number): Promise<Grain> {
    const grains = memo(grainsOf, reader, () => new Map());
    const known = grains.get(index);
    if (known) return known;
    const middle = Math.round(positionAt(index * HOP));
    const around = await sound(reader, { from: middle - HOP - LEEWAY, to: middle + 2 * HOP + LEEWAY });
    const mono = toMono(around);
    const previous = grains.get(index - 1);
    const start = previous ? bestMatch(mono, previous.sequel) : LEEWAY;
    const samples = around.slice(start * CHANNELS, (start + 2 * HOP) * CHANNELS);
    for (let at = 0; at < samples.length; at++) samples[at] = (samples[at] ?? 0) * (HANN[at >> 1] ?? 0);
    const grain = { samples, sequel: mono.subarray(start + HOP, start + 3 * HOP) };
    grains.set(index, grain);
    for (const [oldest] of grains) {
      if (grains.size <= REMEMBERED_GRAINS) break;
      grains.delete(oldest);
    }
    return grain;
  }

  return async (reader, range) => {
    const samples = new Float32Array(lengthOf(range) * CHANNELS);
    for (let index = Math.floor(range.from / HOP); (index - 1) * HOP < range.to; index++) {
      const from = (index - 1) * HOP;
      const heard = overlap(range, { from, to: from + 2 * HOP });
      if (!heard) continue;
      const grain = await grainAt(reader, index);
      const part = grain.samples.subarray((heard.from - from) * CHANNELS, (heard.to - from) * CHANNELS);
      add(samples, part, (heard.from - range.from) * CHANNELS);
    }
    return samples;
  };
}

function toMono(stereo: Float32Array): Float32Array {
  const mono = new Float32Array(stereo.length / CHANNELS);
  for (let at = 0; at < mono.length; at++) mono[at] = (stereo[2 * at] ?? 0) + (stereo[2 * at + 1] ?? 0);
  return mono;
}

/** Where, within the leeway, `samples` are most like `wanted`. Of equals, the one that is most on time. */
function bestMatch(samples: Float32Array, wanted: Float32Array): number {
  const search = (centre: number, reach: number, step: number): number => {
    let best = { start: centre, score: -Infinity };
    for (
      let start = Math.max(0, centre - reach);
      start <= Math.min(2 * LEEWAY, centre + reach);
      start += step
    ) {
      const lateness = Math.abs(start - LEEWAY) / LEEWAY;
      const score = likeness(samples, start, wanted) * (1 - lateness / 50) - lateness * 1e-9;
      if (score > best.score) best = { start, score };
    }
    return best.start;
  };
  return search(search(LEEWAY, LEEWAY, COARSE_STEP), COARSE_STEP - 1, 1);
}

function likeness(samples: Float32Array, start: number, wanted: Float32Array): number {
  let product = 0;
  let energy = 1e-9;
  for (let at = 0; at < wanted.length; at += COARSE_STEP) {
    const sample = samples[start + at] ?? 0;
    product += sample * (wanted[at] ?? 0);
    energy += sample * sample;
  }
  return product / Math.sqrt(energy);
}
