// Real voices, and ways to measure what became of them, for the benchmark and the tests. Sound is mono at 48 kHz.
import { writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { groupBy } from "../src/core/memo.ts";
import type { Turn } from "../src/core/speakers.ts";
import { type Range, SAMPLE_RATE, without } from "../src/core/time.ts";
import { readBlocks, runFfmpeg } from "../src/media/run.ts";
import { loudnessOf } from "../src/render/sound/meter.ts";

const RAW = ["-f", "f32le", "-ar", String(SAMPLE_RATE), "-ac", "1"];
const signal = new AbortController().signal;

export interface Conversation {
  samples: Float32Array;
  /** In samples. A pause has no speaker. */
  parts: { speaker: number | undefined; from: number; to: number }[];
}

/** A file's first channel. */
export async function readSamples(path: string): Promise<Float32Array> {
  const bytes = await buffer(readBlocks(["-i", path, "-af", "pan=mono|c0=c0", ...RAW], 2 ** 20, { signal }));
  return new Float32Array(Uint8Array.from(bytes).buffer);
}

export async function writeSamples(path: string, samples: Float32Array): Promise<string> {
  await writeFile(`${path}.raw`, samples);
  await runFfmpeg([...RAW, "-i", `${path}.raw`, "-c:a", "pcm_f32le", path], { signal });
  return path;
}

export function joined(parts: readonly Float32Array[]): Float32Array {
  const bytes = Buffer.concat(
    parts.map((part) => Buffer.from(part.buffer, part.byteOffset, part.byteLength)),
  );
  return new Float32Array(Uint8Array.from(bytes).buffer);
}

function dot(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let at = 0; at < a.length; at++) total += (a[at] ?? 0) * (b[at] ?? 0);
  return total;
}

/** The largest difference between two sounds' samples. */
export function largestGap(a: Float32Array, b: Float32Array): number {
  if (a.length !== b.length) return Infinity;
  return a.reduce((most, value, at) => Math.max(most, Math.abs(value - (b[at] ?? 0))), 0);
}

/** In dBFS. */
export function rmsLevel(samples: Float32Array): number {
  return 10 * Math.log10(dot(samples, samples) / samples.length);
}

/** Scale-invariant signal-to-distortion ratio, in dB. A shift in time ruins it. */
export function siSdr(estimate: Float32Array, clean: Float32Array): number {
  const target = dot(estimate, clean) ** 2 / dot(clean, clean);
  return 10 * Math.log10(target / Math.max(0, dot(estimate, estimate) - target));
}

/** Two speakers' utterances in turn, with pauses between them, the second speaker `down` dB down, over steady hiss. */
export function conversation(speakers: readonly Float32Array[][], down: number, pause: number): Conversation {
  const pieces: Float32Array[] = [];
  const parts: Conversation["parts"] = [];
  const add = (speaker: number | undefined, piece: Float32Array): void => {
    const from = parts.at(-1)?.to ?? 0;
    parts.push({ speaker, from, to: from + piece.length });
    pieces.push(piece);
  };
  const gains = speakers.map((own, speaker) => 10 ** ((-24 - speaker * down - rmsLevel(joined(own))) / 20));
  for (const turn of speakers[0]?.keys() ?? []) {
    for (const [speaker, own] of speakers.entries()) {
      add(speaker, own[turn]?.map((sample) => sample * (gains[speaker] ?? 0)) ?? new Float32Array());
      add(undefined, new Float32Array(pause * SAMPLE_RATE));
    }
  }
  let seed = 1;
  const hiss = (): number => {
    seed = (seed * 16807) % (2 ** 31 - 1);
    return (seed / 2 ** 31 - 0.5) / 300;
  };
  return { samples: joined(pieces).map((sample) => sample + hiss()), parts };
}

/** One speaker's parts of a conversation's sound, or its pauses. */
export function partsOf(
  samples: Float32Array,
  { parts }: Conversation,
  speaker: number | undefined,
): Float32Array {
  return joined(
    parts.filter((part) => part.speaker === speaker).map(({ from, to }) => samples.subarray(from, to)),
  );
}

/** In LUFS, by FFmpeg's meter. `path` is a scratch file. */
async function loudness(samples: Float32Array, path: string): Promise<number> {
  await writeFile(path, samples);
  return (await loudnessOf([...RAW, "-i", path], [], signal)) ?? -Infinity;
}

/** A speaker who talks alone for fewer seconds has no loudness to speak of. */
const LEAST_SOLO_SECONDS = 1;
/** Labels miss the edges of words by up to this many seconds. */
const LABEL_MARGIN = 0.15;

function samplesOf({ start, end }: Turn, margin = 0): Range {
  return { from: Math.round((start - margin) * SAMPLE_RATE), to: Math.round((end + margin) * SAMPLE_RATE) };
}

function within(samples: Float32Array, ranges: readonly Range[]): Float32Array {
  return joined(ranges.map(({ from, to }) => samples.subarray(from, to)));
}

/** For each speaker, the sound where they alone talk. */
export function solosIn(samples: Float32Array, turns: readonly Turn[]): Float32Array[] {
  return [...groupBy(turns, ({ speaker }) => speaker).values()]
    .map((own) => {
      const others = turns.filter((turn) => !own.includes(turn)).map((turn) => samplesOf(turn));
      return within(
        samples,
        own.flatMap((turn) => without(samplesOf(turn), others)),
      );
    })
    .filter(({ length }) => length >= LEAST_SOLO_SECONDS * SAMPLE_RATE);
}

/** The sound where nobody talks. */
export function pausesIn(samples: Float32Array, turns: readonly Turn[]): Float32Array {
  const spoken = turns.map((turn) => samplesOf(turn, LABEL_MARGIN));
  return within(samples, without({ from: 0, to: samples.length }, spoken));
}

/** In LU, from the quietest of some sounds to the loudest. `path` is a scratch file. */
export async function loudnessGap(sounds: readonly Float32Array[], path: string): Promise<number> {
  const levels: number[] = [];
  for (const sound of sounds) levels.push(await loudness(sound, path));
  return Math.max(...levels) - Math.min(...levels);
}
