import { dot } from "../core/numbers.ts";

/** What the loudest channel of a moment holds. */
export interface Character {
  channel: number;
  /** The ratio between its brightest and its dullest part. It is near 1 for a note, and far more for a syllable. */
  timbreRange: number;
  /** In dB, from its quietest part to its loudest. Speech dips between syllables. */
  levelRange: number;
  /** From 0 to 1: how well the next loudest channel has its waveform, at any delay that one device could cause. */
  coherence: number;
}

/** In power. Less of a lead over the next channel is not worth a closer look. */
const LEAST_LEAD = 1.5;
/** Enough for the waveform of speech, and cheap to compare. */
const RATE = 8000;
const PART_SECONDS = 0.025;
/** A part with less than this share of the loudest part's power has the timbre of the noise. */
const FAINT_PART = 0.02;
/** Sound crosses a stereo microphone in less than this. */
const LONGEST_DELAY_SECONDS = 0.001;

/** `values` are interleaved, and `power` is each channel's. Undefined if no channel leads. */
export function characterOf(
  values: Float32Array,
  power: readonly number[],
  sampleRate: number,
): Character | undefined {
  const [channel = 0, next] = [...power.keys()].sort((a, b) => (power[b] ?? 0) - (power[a] ?? 0));
  if (next === undefined || (power[channel] ?? 0) <= LEAST_LEAD * (power[next] ?? 0)) return undefined;
  const step = Math.max(1, Math.round(sampleRate / RATE));
  const own = decimated(values, power.length, channel, step);
  const [slopes, others] = [slopesOf(own), slopesOf(decimated(values, power.length, next, step))];
  return {
    channel,
    ...rangesOf(own, slopes, Math.ceil((PART_SECONDS * sampleRate) / step)),
    coherence: coherenceOf(slopes, others, Math.round((LONGEST_DELAY_SECONDS * sampleRate) / step)),
  };
}

/** The sums of each `step` samples of a channel. */
function decimated(values: Float32Array, channels: number, channel: number, step: number): Float32Array {
  const sums = new Float32Array(Math.floor(values.length / channels / step));
  for (let index = 0, at = channel; index < sums.length; index++) {
    let total = 0;
    for (let taken = 0; taken < step; taken++, at += channels) total += values[at] ?? 0;
    sums[index] = total;
  }
  return sums;
}

/** They weaken a voice's fundamental, which resembles itself at any delay. */
function slopesOf(samples: Float32Array): Float32Array {
  const slopes = new Float32Array(samples.length);
  for (let at = 1; at < samples.length; at++) slopes[at] = (samples[at] ?? 0) - (samples[at - 1] ?? 0);
  return slopes;
}

function rangesOf(
  samples: Float32Array,
  slopes: Float32Array,
  length: number,
): Pick<Character, "timbreRange" | "levelRange"> {
  const energyOf = (all: Float32Array, part: number): number => {
    const some = all.subarray(part * length, (part + 1) * length);
    return dot(some, some);
  };
  const energies = Array.from({ length: Math.floor(samples.length / length) }, (_, part) =>
    energyOf(samples, part),
  );
  const faint = FAINT_PART * Math.max(...energies);
  const timbres = energies.flatMap((energy, part) => (energy > faint ? energyOf(slopes, part) / energy : []));
  return { timbreRange: Math.sqrt(spreadOf(timbres)), levelRange: 10 * Math.log10(spreadOf(energies)) };
}

function spreadOf(values: readonly number[]): number {
  return Math.max(...values) / Math.min(...values) || 1;
}

function coherenceOf(a: Float32Array, b: Float32Array, reach: number): number {
  let most = 0;
  for (let lag = 0; lag <= reach; lag++)
    most = Math.max(most, Math.abs(dot(a.subarray(lag), b)), Math.abs(dot(b.subarray(lag), a)));
  return most / Math.sqrt(dot(a, a) * dot(b, b)) || 0;
}
