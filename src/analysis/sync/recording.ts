import type { FileHandle } from "node:fs/promises";
import FFT from "fft.js";
import { quantile, sum } from "../../core/numbers.ts";
import { inOrder, type Task } from "../../core/task.ts";
import type { Range } from "../../core/time.ts";
import { channelBlocks, monoBlocks } from "../../media/pcm.ts";
import type { SoundTrack, Source } from "../../media/source.ts";

export const SYNC_RATE = 8000;
export const SYNC_TICKS_PER_SECOND = 50;
const TICK_SAMPLES = SYNC_RATE / SYNC_TICKS_PER_SECOND;

/** A file's sound, or the ticks of it from `from` to `to`, as far as lining it up needs it. */
export interface SyncSound extends Range {
  /** For each band and each tick of the file: how much new sound begins, around a mean of 0. */
  readonly onsets: readonly Float32Array[];
  /** For each tick of the file: the mean square in the band of speech. */
  readonly power: Float32Array;
  /** The largest sample. */
  readonly peak: number;
  /** If it has a person on each channel: the `power` of each. */
  readonly channels: readonly Float32Array[];
  /** Samples of the file. What lies outside it is silence. */
  read(range: Range): Promise<Float32Array>;
}

const WINDOW = 256;
const HANN = Float32Array.from({ length: WINDOW }, (_, at) => Math.sin((Math.PI * at) / WINDOW) ** 2);
/** What makes the sum of half a spectrum a mean square. */
const TO_POWER = 16 / (3 * WINDOW ** 2);
/** In bins: from 160 Hz, above hum, to 3.6 kHz. */
const BAND_EDGES = [5, 12, 20, 32, 50, 76, 116];
const BLOCK = { sampleRate: SYNC_RATE, samples: 500 * TICK_SAMPLES };
/** An onset is a rise over this many ticks. Echo leaves rises as they are, and smears only what falls. */
const RISE_TICKS = 2;
/** Beside a band's loud moments, anything this faint is not heard by another microphone. */
const FAINT_SHARE = 1e-3;

/** Decodes a track once. Its samples go to `scratch`, so that memory does not hold hours of them. */
export async function listenTo(
  source: Source,
  track: SoundTrack,
  scratch: FileHandle,
  task: Task,
): Promise<SyncSound> {
  const ticks = Math.ceil(source.duration * SYNC_TICKS_PER_SECOND);
  const bands = BAND_EDGES.slice(1).map(() => new Float32Array(ticks));
  const power = new Float32Array(ticks);
  const spectrum = new Spectrum();
  const channels = (track.mix.kind === "personal" ? track.mix.microphones : []).map(() => ({
    power: new Float32Array(ticks),
    spectrum: new Spectrum(),
  }));
  let tick = 0;
  for await (const [samples, ...parts] of blocksOf(source, track, task.signal)) {
    const writing = scratch.appendFile(
      new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength),
    );
    for (let at = 0; at + TICK_SAMPLES <= samples.length && tick < ticks; at += TICK_SAMPLES, tick++) {
      spectrum.advance(samples.subarray(at, at + TICK_SAMPLES));
      for (const [band, powers] of bands.entries()) {
        powers[tick] = spectrum.powerOf(band);
        power[tick] = (power[tick] ?? 0) + (powers[tick] ?? 0);
      }
      for (const [index, channel] of channels.entries()) {
        channel.spectrum.advance(parts[index]?.subarray(at, at + TICK_SAMPLES) ?? new Float32Array());
        channel.power[tick] = sum(bands.map((_, band) => channel.spectrum.powerOf(band)));
      }
    }
    await writing;
    task.report(tick / ticks, "Listening");
  }
  const read = async ({ from, to }: Range): Promise<Float32Array> => {
    const samples = new Float32Array(to - from);
    const held = samples.subarray(Math.max(0, -from));
    await scratch.read(held, 0, held.byteLength, Math.max(0, from) * held.BYTES_PER_ELEMENT);
    return samples;
  };
  return {
    from: 0,
    to: ticks,
    onsets: await inOrder(bands, task, onsetsIn),
    power,
    peak: spectrum.peak,
    channels: channels.map((channel) => channel.power),
    read,
  };
}

/** A track as mono and, if it has a person on each channel, then each of those. */
async function* blocksOf(
  source: Source,
  track: SoundTrack,
  signal: AbortSignal,
): AsyncGenerator<[Float32Array, ...Float32Array[]]> {
  const { mix } = track;
  if (mix.kind !== "personal") {
    for await (const samples of monoBlocks(source, track, BLOCK, signal)) yield [samples];
    return;
  }
  for await (const channels of channelBlocks(source, track, BLOCK, signal)) {
    const mono = new Float32Array(channels[0]?.length ?? 0);
    for (const [channel, samples] of channels.entries()) {
      // As loud as `monoBlocks` makes what is on both sides.
      const gain = Math.SQRT2 * (mix.microphones[channel]?.gain ?? 1);
      for (let at = 0; at < mono.length; at++) mono[at] = (mono[at] ?? 0) + gain * (samples[at] ?? 0);
    }
    yield [mono, ...channels];
  }
}

/** The spectrum of the latest samples. */
class Spectrum {
  peak = 0;
  readonly #fourier = new FFT(WINDOW);
  readonly #samples = new Float32Array(WINDOW);
  readonly #tapered = new Float64Array(WINDOW);
  readonly #bins = new Float64Array(2 * WINDOW);

  advance(fresh: Float32Array): void {
    this.#samples.copyWithin(0, fresh.length).set(fresh, WINDOW - fresh.length);
    let { peak } = this;
    for (let at = 0; at < WINDOW; at++) {
      const sample = this.#samples[at] ?? 0;
      if (sample > peak || -sample > peak) peak = Math.abs(sample);
      this.#tapered[at] = sample * (HANN[at] ?? 0);
    }
    this.peak = peak;
    this.#fourier.realTransform(this.#bins, this.#tapered);
  }

  powerOf(band: number): number {
    let power = 0;
    for (let at = 2 * (BAND_EDGES[band] ?? 0), end = 2 * (BAND_EDGES[band + 1] ?? 0); at < end; at++)
      power += (this.#bins[at] ?? 0) ** 2;
    return power * TO_POWER;
  }
}

/** Rises of a band's level. They are the same at any gain, and what is below the noise has none. */
function onsetsIn(powers: Float32Array): Float32Array {
  const floor = 2 * quantile(powers, 0.2) + FAINT_SHARE * quantile(powers, 0.98) + 1e-14;
  const onsets = new Float32Array(powers.length);
  let usual = 0;
  for (let tick = RISE_TICKS; tick < powers.length; tick++) {
    const rise = Math.max(
      0,
      Math.log(((powers[tick] ?? 0) + floor) / ((powers[tick - RISE_TICKS] ?? 0) + floor)),
    );
    // Without its running mean, one stretch of speech would resemble every other.
    usual += (rise - usual) / (SYNC_TICKS_PER_SECOND / 2);
    onsets[tick] = rise - usual;
  }
  return onsets;
}

/** How well a tick of `b` agrees with the tick of `a` that is `lag` later. */
export function agreement(a: SyncSound, b: SyncSound, tick: number, lag: number): number {
  let total = 0;
  for (const [band, onsets] of b.onsets.entries())
    total += (onsets[tick] ?? 0) * (a.onsets[band]?.[tick + lag] ?? 0);
  return total;
}
