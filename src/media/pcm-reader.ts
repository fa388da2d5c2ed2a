import { setImmediate } from "node:timers/promises";
import { clamp } from "../core/numbers.ts";
import { overlap, type Range, SAMPLE_RATE } from "../core/time.ts";
import { pcmArguments } from "./pcm.ts";
import { readBlocks } from "./run.ts";
import { type SoundTrack, type Source, trackOf } from "./source.ts";

export const CHANNELS = 2;

const BLOCK_BYTES = SAMPLE_RATE * CHANNELS * Float32Array.BYTES_PER_ELEMENT;
/** Seconds of sound that all decoders together keep in memory: about 75 MB. */
const KEPT_SECONDS = 200;
/** The fewest and the most seconds that one decoder keeps. It is also run this far ahead to save starting another. */
const REACH_SECONDS = { least: 3, most: 30 };
/** Decoders that are in use stay open. Idle ones do too, up to this many in all, as a source often comes back. */
const USUAL_DECODERS = 4;
const MOST_DECODERS = 64;

/** A running decoder and its latest output, in blocks of one second. */
interface Decoder {
  track: string;
  output: AsyncGenerator<Buffer<ArrayBuffer>>;
  blocks: Float32Array[];
  firstSecond: number;
  /** Whether it has gone unread since the last `closeIdle`. */
  isIdle: boolean;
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
    return (await this.readDecoded(source, range)).samples;
  }

  /** Like `read`. `end` is where the decoder's own samples stop, if that is inside the range. */
  async readDecoded(source: Source, range: Range): Promise<{ samples: Float32Array; end: number }> {
    // Reads from memory, and the work done on them, would otherwise keep the server from answering.
    await setImmediate();
    const samples = new Float32Array((range.to - range.from) * CHANNELS);
    const held = overlap(range, { from: 0, to: Math.ceil(source.duration * SAMPLE_RATE) });
    let end = range.from;
    if (!source.sound || !held) return { samples, end };
    const firstSecond = Math.floor(held.from / SAMPLE_RATE);
    const decoder = await this.#decoderFor(source, source.sound, firstSecond);
    for (let second = firstSecond; second * SAMPLE_RATE < held.to; second++) {
      const block = await blockAt(decoder, second, this.#reach());
      const start = second * SAMPLE_RATE;
      const from = Math.max(held.from, start);
      const used = block.subarray((from - start) * CHANNELS, (held.to - start) * CHANNELS);
      samples.set(used, (from - range.from) * CHANNELS);
      if (used.length > 0) end = from + used.length / CHANNELS;
    }
    return { samples, end };
  }

  /** Closes the decoders that were not read since the last call. A mix calls it after each block. */
  async closeIdle(): Promise<void> {
    const spare = Math.max(0, this.#decoders.length - USUAL_DECODERS);
    await this.#close(this.#decoders.filter(({ isIdle }) => isIdle).slice(0, spare));
    for (const decoder of this.#decoders) decoder.isIdle = true;
  }

  close(): Promise<void> {
    return this.#close(this.#decoders);
  }

  async #close(closed: readonly Decoder[]): Promise<void> {
    this.#decoders = this.#decoders.filter((decoder) => !closed.includes(decoder));
    await Promise.all(closed.map(({ output }) => output.return(undefined)));
  }

  #reach(): number {
    return clamp(Math.floor(KEPT_SECONDS / this.#decoders.length), REACH_SECONDS.least, REACH_SECONDS.most);
  }

  async #decoderFor(source: Source, sound: SoundTrack, second: number): Promise<Decoder> {
    const track = trackOf(source);
    const ahead = ({ firstSecond, blocks }: Decoder): number =>
      Math.max(0, second - firstSecond - blocks.length);
    // The nearest, so that sounds from different places in one file do not take each other's decoders.
    const [nearest] = this.#decoders
      .filter((open) => open.track === track && second >= open.firstSecond && ahead(open) <= this.#reach())
      .reverse()
      .sort((a, b) => ahead(a) - ahead(b));
    // Sounds are read in turn, so beyond the limit the latest is the one that will be needed last.
    if (!nearest && this.#decoders.length >= MOST_DECODERS) await this.#close(this.#decoders.slice(-1));
    const decoder = nearest ?? {
      track,
      output: this.#decode(source, sound, second),
      blocks: [],
      firstSecond: second,
      isIdle: false,
    };
    decoder.isIdle = false;
    this.#decoders = [...this.#decoders.filter((other) => other !== decoder), decoder];
    return decoder;
  }

  #decode(source: Source, sound: SoundTrack, second: number): Decoder["output"] {
    const args = pcmArguments(source, sound, second, {
      sampleRate: SAMPLE_RATE,
      channels: CHANNELS,
      encoding: "f32le",
    });
    // Damaged packets become silence. FFmpeg would otherwise fail once they are the greater part.
    return readBlocks(["-max_error_rate", "1", ...args], BLOCK_BYTES, { signal: this.#signal });
  }
}

async function blockAt(decoder: Decoder, second: number, keptSeconds: number): Promise<Float32Array> {
  while (decoder.firstSecond + decoder.blocks.length <= second) {
    const { done, value } = await decoder.output.next();
    decoder.blocks.push(done ? new Float32Array() : new Float32Array(value.buffer, 0, value.length / 4));
    decoder.firstSecond += decoder.blocks.splice(0, decoder.blocks.length - keptSeconds).length;
  }
  return decoder.blocks[second - decoder.firstSecond] ?? new Float32Array();
}
