import type { Interval } from "../core/time.ts";
import { type Character, characterOf } from "./channel-character.ts";
import { chainText, type Filter, filter } from "./filter.ts";
import type { Opened } from "./inputs.ts";
import { openTrack } from "./pcm.ts";
import { readBlocks, tolerateDamage } from "./run.ts";
import type { SoundTrack } from "./source.ts";

export const BLOCK_SECONDS = 0.25;

/** A quarter of a second of a track. */
export interface Block {
  /** Each channel's mean square. */
  power: number[];
  /** The same of each channel's slope, scaled so that a sine's is its power times its frequency squared. */
  slopePower: number[];
  /** The mean product of the first two channels. */
  product: number;
  /** Set where one channel is clearly the loudest. */
  lead?: Character;
}

export interface ChannelLevels {
  blocks: Block[];
  /** Whether they are the whole track, from its start. Otherwise they are excerpts. */
  whole: boolean;
}

/** A longer track is judged by excerpts, so that opening a file takes no longer the longer it is. */
const LONGEST_WHOLE_SECONDS = 180;
const EXCERPTS = 8;
const EXCERPT_SECONDS = 5;
const USUAL_SAMPLE_RATE = 48_000;

/** Measures a short track, or excerpts of a long one. No blocks if it does not decode. */
export function sampleLevels(source: Opened, track: SoundTrack, signal: AbortSignal): Promise<ChannelLevels> {
  if (source.duration <= LONGEST_WHOLE_SECONDS) return wholeLevels(source, track, signal);
  const excerpts = Array.from({ length: EXCERPTS }, (_, index) => {
    const start = Math.floor(((source.duration - EXCERPT_SECONDS) * index) / (EXCERPTS - 1));
    return { start, end: start + EXCERPT_SECONDS };
  });
  return measure(source, track, excerpts, signal).then((blocks) => ({ blocks, whole: false }), unmeasured);
}

export function wholeLevels(source: Opened, track: SoundTrack, signal: AbortSignal): Promise<ChannelLevels> {
  return measure(source, track, [{ start: 0, end: source.duration }], signal).then(
    (blocks) => ({ blocks, whole: true }),
    unmeasured,
  );
}

function unmeasured(error: unknown): ChannelLevels {
  tolerateDamage(error);
  return { blocks: [], whole: false };
}

async function measure(
  source: Opened,
  track: SoundTrack,
  parts: readonly Interval[],
  signal: AbortSignal,
): Promise<Block[]> {
  // The nearest rate that fills a block with whole samples, which is usually the track's own.
  const samples = Math.round((track.sampleRate || USUAL_SAMPLE_RATE) * BLOCK_SECONDS);
  const opened = parts.map(({ start, end }, index) => {
    const { input, graph } = openTrack(source, track, start, samples / BLOCK_SECONDS, index);
    const label = `[part${index}]`;
    return {
      input,
      label,
      graph: `${graph},${chainText([filter("atrim", { end: end - start }), relabelled(track.channels)])}${label};`,
    };
  });
  const graph = [
    ...opened.map(({ graph }) => graph),
    ...opened.map(({ label }) => label),
    chainText([filter("concat", { n: parts.length, v: 0, a: 1 })]),
  ].join("");
  const args = ["-copyts", ...opened.flatMap(({ input }) => input), "-filter_complex", graph];
  const output = ["-f", "f32le"];
  const { BYTES_PER_ELEMENT } = Float32Array;
  const blocks: Block[] = [];
  for await (const bytes of readBlocks([...args, ...output], samples * track.channels * BYTES_PER_ELEMENT, {
    signal,
  }))
    blocks.push(
      blockOf(new Float32Array(bytes.buffer, 0, bytes.length / BYTES_PER_ELEMENT), track.channels, samples),
    );
  return blocks;
}

/** The same channels in a made-up layout, since `concat` needs one in FFmpeg 5. */
function relabelled(channels: number): Filter {
  const mask = (2n ** BigInt(channels) - 1n).toString(16);
  const map = Array.from({ length: channels }, (_, channel) => channel).join("|");
  return filter("channelmap", { map, channel_layout: `0x${mask}` });
}

/** `values` are interleaved. If there are fewer than `samples` for each channel, the rest is silence. */
function blockOf(values: Float32Array, channels: number, samples: number): Block {
  const block: Block = { power: [], slopePower: [], product: 0 };
  const hertzPerRadian = samples / BLOCK_SECONDS / (2 * Math.PI);
  for (let channel = 0; channel < channels; channel++) {
    let total = 0;
    let squares = 0;
    let slopes = 0;
    let last = values[channel] ?? 0;
    for (let at = channel; at < values.length; at += channels) {
      const value = values[at] ?? 0;
      total += value;
      squares += value * value;
      slopes += (value - last) * (value - last);
      last = value;
    }
    // A constant offset is not sound.
    block.power.push(Math.max(0, squares - (total * total * channels) / values.length) / samples);
    block.slopePower.push((slopes / samples) * hertzPerRadian ** 2);
  }
  if (channels === 2) block.product = covariance(values) / samples;
  const lead = characterOf(values, block.power, samples / BLOCK_SECONDS);
  return lead ? { ...block, lead } : block;
}

/** Summed over the samples, not averaged. */
function covariance(stereo: Float32Array): number {
  let left = 0;
  let right = 0;
  let products = 0;
  for (let at = 0; at + 1 < stereo.length; at += 2) {
    left += stereo[at] ?? 0;
    right += stereo[at + 1] ?? 0;
    products += (stereo[at] ?? 0) * (stereo[at + 1] ?? 0);
  }
  return products - (2 * left * right) / stereo.length;
}
