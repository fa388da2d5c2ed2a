// Conversations with known truth, and what devices in the room would record of them.
import { rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import FFT from "fft.js";
import { memo } from "../src/core/memo.ts";
import { readBlocks, runFfmpeg } from "../src/media/run.ts";

const RATE = 16_000;
const options = { signal: new AbortController().signal };

export interface Utterance {
  speaker: number;
  start: number;
  samples: Float32Array;
}

/** Times are on the true clock, in seconds. */
export interface Device {
  start: number;
  end: number;
  /** A time in which it was paused. */
  pause?: [number, number];
  /** How much faster its clock is. */
  ppm?: number;
  /** For each speaker: how loud it hears them, in decibels, and how many milliseconds late. */
  hears: number[];
  late?: number[];
  /** The level of the room's reverberation against the direct sound, in decibels. It dies away in 0.6 s. */
  reverb?: number;
  /** Of its pink noise, in decibels below a voice at 0. */
  noise?: number;
  sampleRate?: number;
  /** FFmpeg's arguments for a picture's input, and for the output. */
  picture?: string[];
  encode?: string[];
}

/** A recording as mono samples whose mean square is that of -26 dB. */
export async function voiceIn(path: string): Promise<Float32Array> {
  const blocks = [];
  const args = ["-i", path, "-vn", "-ac", "1", "-ar", String(RATE), "-f", "f32le"];
  for await (const block of readBlocks(args, 2 ** 20, options)) blocks.push(block);
  const samples = new Float32Array(new Uint8Array(Buffer.concat(blocks)).buffer);
  const level = Math.sqrt(samples.reduce((total, sample) => total + sample * sample, 0) / samples.length);
  return samples.map((sample) => (0.05 * sample) / level);
}

export function excerpt(voice: Float32Array, start: number, end: number): Float32Array {
  return voice.subarray(Math.round(start * RATE), Math.round(end * RATE));
}

export function endOf({ start, samples }: Utterance): number {
  return start + samples.length / RATE;
}

export function seeded(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** Speakers take turns for `seconds`, each with utterances drawn from their own. In a long one, these come again. */
export function converse(voices: readonly Float32Array[][], seconds: number, seed: number): Utterance[] {
  const random = seeded(seed);
  const said: Utterance[] = [];
  const decks = voices.map((): Float32Array[] => []);
  for (let start = 0.5, speaker = 0; start < seconds; speaker = (speaker + 1) % voices.length) {
    const deck = decks[speaker] ?? [];
    if (deck.length === 0) deck.push(...(voices[speaker] ?? []));
    const [samples = new Float32Array()] = deck.splice(Math.floor(random() * deck.length), 1);
    said.push({ speaker, start, samples });
    start += samples.length / RATE + 0.2 + random();
  }
  return said;
}

/** Writes what a device records. */
export async function record(path: string, said: readonly Utterance[], device: Device): Promise<string> {
  const { noise = 40, sampleRate = 48_000, picture = [], encode = [] } = device;
  const seed = [...basename(path)].reduce((total, letter) => (total * 31 + letter.charCodeAt(0)) % 1e9, 0);
  const samples = heardBy(said, device, seed);
  const raw = `${path}.raw`;
  await writeFile(raw, samples);
  // FFmpeg's pink noise of amplitude 1 has a mean square of -14 dB.
  const hiss = `anoisesrc=c=pink:r=${RATE}:seed=${seed}:a=${10 ** ((-12 - noise) / 20)}`;
  const graph = `${hiss}[hiss];[0][hiss]amix=duration=first:normalize=0,aresample=${sampleRate}[sound]`;
  const seen = picture.length > 0 ? ["-map", "1:v", "-t", String(samples.length / RATE)] : [];
  const input = ["-f", "f32le", "-ar", String(RATE), "-i", raw, ...picture];
  await runFfmpeg([...input, "-filter_complex", graph, ...seen, "-map", "[sound]", ...encode, path], options);
  await rm(raw);
  return path;
}

function heardBy(said: readonly Utterance[], device: Device, seed: number): Float32Array {
  const { start, end, pause = [end, end], ppm = 0, hears, late = [], reverb = -30 } = device;
  const pace = 1 + ppm / 1e6;
  const sampleAt = (time: number): number => (time - start) * pace * RATE;
  const heard = new Float32Array(Math.round(sampleAt(end)));
  const rooms = hears.map((_, speaker) => roomOf(reverb, seed + speaker));
  for (const { speaker, samples, start: begins } of said) {
    if (begins > end || begins + samples.length / RATE + 1 < start) continue;
    const [gain, sound] = [10 ** ((hears[speaker] ?? 0) / 20), rooms[speaker]?.(samples) ?? samples];
    const first = sampleAt(begins + (late[speaker] ?? 0) / 1000);
    const last = Math.min(heard.length, first + sound.length * pace);
    for (let at = Math.max(0, Math.ceil(first)); at < last; at++) {
      const position = (at - first) / pace;
      const here = sound[Math.floor(position)] ?? 0;
      const next = sound[Math.floor(position) + 1] ?? 0;
      heard[at] = (heard[at] ?? 0) + gain * (here + (next - here) * (position % 1));
    }
  }
  const [from = 0, to = 0] = pause.map((time) => Math.round(sampleAt(time)));
  return heard.copyWithin(from, to).subarray(0, heard.length - (to - from));
}

/** What a room makes of a sound: the direct path, and from 5 ms on, noise that dies away. */
function roomOf(decibels: number, seed: number): (dry: Float32Array) => Float32Array {
  const random = seeded(seed);
  const tail = Array.from({ length: 0.6 * RATE }, (_, at) =>
    at < 0.005 * RATE ? 0 : (random() - 0.5) * 10 ** ((-3 * at) / (0.6 * RATE)),
  );
  const gain = 10 ** (decibels / 20) / Math.hypot(...tail);
  const response = Float32Array.from(tail, (value, at) => (at === 0 ? 1 : gain * value));
  const known = new Map<Float32Array, Float32Array>();
  return (dry) => memo(known, dry, () => convolved(dry, response));
}

function convolved(a: Float32Array, b: Float32Array): Float32Array {
  const fourier = new FFT(2 ** Math.ceil(Math.log2(a.length + b.length)));
  const spectrumOf = (samples: Float32Array): Float64Array => {
    const [padded, spectrum] = [new Float64Array(fourier.size), new Float64Array(2 * fourier.size)];
    padded.set(samples);
    fourier.realTransform(spectrum, padded);
    return spectrum;
  };
  const [x, y] = [spectrumOf(a), spectrumOf(b)];
  for (let at = 0; at <= fourier.size; at += 2) {
    const [xRe = 0, xIm = 0, yRe = 0, yIm = 0] = [x[at], x[at + 1], y[at], y[at + 1]];
    x[at] = xRe * yRe - xIm * yIm;
    x[at + 1] = xRe * yIm + xIm * yRe;
  }
  fourier.completeSpectrum(x);
  fourier.inverseTransform(y, x);
  return new Float32Array(a.length + b.length).map((_, at) => y[2 * at] ?? 0);
}
