import { memo } from "../../core/memo.ts";
import { type Task, unwatched } from "../../core/task.ts";
import { lengthOf, overlap, type Range, SAMPLE_RATE, shift } from "../../core/time.ts";
import { CHANNELS, PcmReader } from "../../media/pcm-reader.ts";
import { type Source, trackOf } from "../../media/source.ts";
import { denoise, NOISE_MODEL } from "../../models/noise/index.ts";
import { HEAVY_CONCURRENCY } from "../../runtime/concurrency.ts";
import type { Runtime } from "../../runtime/runtime.ts";

// A source is cleaned in chunks at fixed places, each from its own samples alone. So only what is played is
// cleaned, and a sample is the same wherever a render starts.

const VERSION = 1;

// In samples.
const CHUNK = 12 * SAMPLE_RATE;
/** What the model hears on each side of a chunk, to settle and to learn the noise. */
const CONTEXT = { before: 1.25 * SAMPLE_RATE, after: 0.25 * SAMPLE_RATE, shift };
/** A chunk runs on into the next for this long, and they crossfade. */
const CROSSFADE = SAMPLE_RATE / 20;

/** In 16 bits, scaled to its peak, and with one channel if both are the same: up to 0.7 GB an hour. */
interface Chunk {
  channels: Int16Array[];
  step: number;
}

export interface Cleaning {
  runtime: Runtime;
  signal: AbortSignal;
  /** Samples that will be played may be cleaned before they are read, on other cores. */
  isPlayed(source: Source, range: Range): boolean;
}

const MOST_HELD = 32;
/** A render's latest chunks, by its signal. A change of speed reads too few samples at a time to ask the cache. */
const held = new WeakMap<AbortSignal, Map<string, Promise<Chunk>>>();

/** A source's samples without their noise and hum, as interleaved stereo. */
export async function readCleaned(source: Source, range: Range, cleaning: Cleaning): Promise<Float32Array> {
  const samples = new Float32Array(lengthOf(range) * CHANNELS);
  const wanted = overlap(range, wholeOf(source));
  if (!wanted) return samples;
  for (
    let index = Math.max(0, Math.floor((wanted.from - CROSSFADE) / CHUNK));
    index * CHUNK < wanted.to;
    index++
  ) {
    const chunk = chunkAt(source, index, cleaning);
    for (let next = index + 1; next <= index + HEAVY_CONCURRENCY; next++) {
      if (!cleaning.isPlayed(source, { from: next * CHUNK, to: (next + 1) * CHUNK })) break;
      // If it fails, that is reported when it is read.
      chunkAt(source, next, cleaning).catch(() => {});
    }
    addChunk(samples, shift(range, -index * CHUNK), await chunk, index === 0);
  }
  return samples;
}

function chunkAt(source: Source, index: number, { runtime, signal }: Cleaning): Promise<Chunk> {
  const latest = memo(held, signal, () => new Map());
  const name = `${trackOf(source)}:${index}`;
  const key = ["cleaned", VERSION, NOISE_MODEL.sha256, name];
  const chunk =
    latest.get(name) ??
    runtime.cache.remember(key, unwatched(signal), (task) => clean(runtime, source, index, task));
  latest.delete(name);
  latest.set(name, chunk);
  const [oldest = ""] = latest.keys();
  if (latest.size > MOST_HELD) latest.delete(oldest);
  return chunk;
}

/** Adds a chunk to the samples of `range`, which counts from the chunk's start. */
function addChunk(samples: Float32Array, range: Range, { channels, step }: Chunk, isFirst: boolean): void {
  const [left = new Int16Array(), right = left] = channels;
  for (let at = Math.max(0, range.from); at < Math.min(range.to, left.length); at++) {
    const gain = step * Math.min(1, isFirst ? 1 : at / CROSSFADE, 1 - (at - CHUNK) / CROSSFADE);
    const place = (at - range.from) * CHANNELS;
    samples[place] = (samples[place] ?? 0) + gain * (left[at] ?? 0);
    samples[place + 1] = (samples[place + 1] ?? 0) + gain * (right[at] ?? 0);
  }
}

function wholeOf({ duration }: Source): Range {
  return { from: 0, to: Math.ceil(duration * SAMPLE_RATE) };
}

async function clean(runtime: Runtime, source: Source, index: number, task: Task): Promise<Chunk> {
  const start = index * CHUNK;
  const end = Math.min(start + CHUNK + CROSSFADE + CONTEXT.after, wholeOf(source).to);
  // A short last chunk hears more of what came before it.
  const heard = { from: Math.max(0, Math.min(start - CONTEXT.before, end - CHUNK)), to: end };
  // A decoder of its own always starts at the same place, and so gives the same samples.
  const reader = new PcmReader(task.signal);
  const stereo = await reader.read(source, heard).finally(() => reader.close());
  const from = start - heard.from;
  const cleaned = await denoise(runtime, distinctChannels(stereo), index % HEAVY_CONCURRENCY, task);
  return packed(cleaned.map((channel) => channel.subarray(from, from + CHUNK + CROSSFADE)));
}

function distinctChannels(stereo: Float32Array): Float32Array[] {
  const [left, right] = [
    new Float32Array(stereo.length / CHANNELS),
    new Float32Array(stereo.length / CHANNELS),
  ];
  let differ = false;
  for (let at = 0; at < left.length; at++) {
    left[at] = stereo[CHANNELS * at] ?? 0;
    right[at] = stereo[CHANNELS * at + 1] ?? 0;
    differ ||= left[at] !== right[at];
  }
  return differ ? [left, right] : [left];
}

function packed(channels: readonly Float32Array[]): Chunk {
  let peak = 1e-9;
  for (const channel of channels)
    for (let at = 0; at < channel.length; at++) peak = Math.max(peak, Math.abs(channel[at] ?? 0));
  const step = peak / (2 ** 15 - 1);
  const quantised = (channel: Float32Array): Int16Array => {
    const values = new Int16Array(channel.length);
    for (let at = 0; at < values.length; at++) values[at] = Math.round((channel[at] ?? 0) / step);
    return values;
  };
  return { channels: channels.map(quantised), step };
}
