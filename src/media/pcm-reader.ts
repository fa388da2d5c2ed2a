import { overlap, type Range, SAMPLE_RATE } from "../core/time.ts";
import { pcmArguments } from "./pcm.ts";
import { readBlocks } from "./run.ts";
import type { SoundTrack, Source } from "./source.ts";
import { trackOf } from "./source.ts";

export const CHANNELS = 2;

const BLOCK_BYTES = SAMPLE_RATE * CHANNELS * Float32Array.BYTES_PER_ELEMENT;
/** How far a decoder remembers, and how far ahead it is worth running it rather than starting another. */
const REACH_SECONDS = 30;
const OPEN_DECODERS = 4;

/** A running decoder and its latest output, in blocks of one second. */
interface Decoder {
  track: string;
  output: AsyncGenerator<Buffer<ArrayBuffer>>;
  blocks: Float32Array[];
  firstSecond: number;
}

/** Random access to sources' sound, as interleaved stereo, in bounded memory. Make one read at a time. */
export class PcmReader {
  readonly #signal: AbortSignal;
  /** The most recently used comes last. */
  #decoders: Decoder[] = [];

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** Samples on the source's clock. Whatever it does not have is silence. */
  async read(source: Source, range: Range): Promise<Float32Array> {
    const samples = new Float32Array((range.to - range.from) * CHANNELS);
    const held = overlap(range, { from: 0, to: Math.ceil(source.duration * SAMPLE_RATE) });
    if (!source.sound || !held) return samples;
    const firstSecond = Math.floor(held.from / SAMPLE_RATE);
    const decoder = await this.#decoderFor(source, source.sound, firstSecond);
    for (let second = firstSecond; second * SAMPLE_RATE < held.to; second++) {
      const block = await blockAt(decoder, second);
      const start = second * SAMPLE_RATE;
      const from = Math.max(held.from, start);
      samples.set(
        block.subarray((from - start) * CHANNELS, (held.to - start) * CHANNELS),
        (from - range.from) * CHANNELS,
      );
    }
    return samples;
  }

  async close(): Promise<void> {
    await Promise.all(this.#decoders.splice(0).map(({ output }) => output.return(undefined)));
  }

  async #decoderFor(source: Source, sound: SoundTrack, second: number): Promise<Decoder> {
    const track = trackOf(source);
    const reaches = ({ firstSecond, blocks, ...other }: Decoder): boolean =>
      other.track === track && second >= firstSecond && second <= firstSecond + blocks.length + REACH_SECONDS;
    const decoder = this.#decoders.findLast(reaches) ?? {
      track,
      output: this.#decode(source, sound, second),
      blocks: [],
      firstSecond: second,
    };
    this.#decoders = [...this.#decoders.filter((other) => other !== decoder), decoder];
    if (this.#decoders.length > OPEN_DECODERS) await this.#decoders.shift()?.output.return(undefined);
    return decoder;
  }

  #decode(source: Source, sound: SoundTrack, second: number): Decoder["output"] {
    const args = pcmArguments(source, sound, second, {
      sampleRate: SAMPLE_RATE,
      channels: CHANNELS,
      encoding: "f32le",
    });
    return readBlocks(args, BLOCK_BYTES, { signal: this.#signal });
  }
}

async function blockAt(decoder: Decoder, second: number): Promise<Float32Array> {
  while (decoder.firstSecond + decoder.blocks.length <= second) {
    const { done, value } = await decoder.output.next();
    decoder.blocks.push(done ? new Float32Array() : new Float32Array(value.buffer, 0, value.length / 4));
    if (decoder.blocks.length > REACH_SECONDS) {
      decoder.blocks.shift();
      decoder.firstSecond++;
    }
  }
  return decoder.blocks[second - decoder.firstSecond] ?? new Float32Array();
}
