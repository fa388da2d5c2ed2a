import { setImmediate } from "node:timers/promises";
import { clamp } from "../core/numbers.ts";
import { overlap, type Range, SAMPLE_RATE } from "../core/time.ts";
import { pcmArguments } from "./pcm.ts";
import { readBlocks } from "./run.ts";
import { type SoundTrack, type Source, trackOf } from "./source.ts";

export const CHANNELS = 2;

const BLOCK_BYTES = SAMPLE_RATE * CHANNELS * Float32Array.BYTES_PER_ELEMENT;
/** Decoders that are in use stay open. Idle ones do too, up to this many in all, as a source often comes back. */
const USUAL_DECODERS = 4;
/** Each running FFmpeg takes about 15 MB. Further decoders run in bursts, and end their process in between. */
const MOST_RUNNING = 16;
const BURST_SECONDS = 10;
const MOST_DECODERS = 128;
/** The seconds of its output that a decoder keeps: the usual few share `inAll`, and each of many keeps `least`. */
const KEPT_SECONDS = { least: BURST_SECONDS + 2, most: 60, inAll: 200 };

type Blocks = AsyncGenerator<Buffer<ArrayBuffer>>;

/** One place in a track that is being decoded, and its latest output in blocks of one second. */
interface Decoder {
  track: string;
  /** Starts FFmpeg at a second of the track. */
  start(second: number): Blocks;
  /** Undefined for a decoder that runs in bursts. */
  running: Blocks | undefined;
  blocks: Float32Array[];
  firstSecond: number;
  latestRead: number;
  /** The earliest second that was read from it since the last `closeIdle`, and between the last two. */
  earliestRead: { now: number; before: number };
}

/** Random access to sources' sound, as interleaved stereo, in bounded memory. Make one read at a time. */
export class PcmReader {
  readonly signal: AbortSignal;
  /** The most recently used comes last. */
  #decoders: Decoder[] = [];

  constructor(signal: AbortSignal) {
    this.signal = signal;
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
    const decoder =
      this.#nearest(trackOf(source), firstSecond) ?? (await this.#open(source, source.sound, firstSecond));
    decoder.earliestRead.now = Math.min(decoder.earliestRead.now, firstSecond);
    this.#decoders = [...this.#decoders.filter((other) => other !== decoder), decoder];
    for (let second = firstSecond; second * SAMPLE_RATE < held.to; second++) {
      const block = await blockAt(decoder, second, this.#keptSeconds());
      decoder.latestRead = second;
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
    await this.#close(
      this.#decoders.filter(({ earliestRead }) => earliestRead.now === Infinity).slice(0, spare),
    );
    for (const decoder of this.#decoders)
      decoder.earliestRead = { now: Infinity, before: decoder.earliestRead.now };
  }

  close(): Promise<void> {
    return this.#close(this.#decoders);
  }

  async #close(closed: readonly Decoder[]): Promise<void> {
    this.#decoders = this.#decoders.filter((decoder) => !closed.includes(decoder));
    await Promise.all(closed.map(({ running }) => running?.return(undefined)));
  }

  #keptSeconds(): number {
    const { least, most, inAll } = KEPT_SECONDS;
    return clamp(Math.floor(inAll / this.#decoders.length), least, most);
  }

  /** The open decoder that has the least to decode before it comes to a second, if any is near enough. */
  #nearest(track: string, second: number): Decoder | undefined {
    const kept = this.#keptSeconds();
    const ahead = (decoder: Decoder): number => Math.max(0, second - nextSecond(decoder));
    const reaches = (decoder: Decoder): boolean => {
      if (decoder.track !== track || second < decoder.firstSecond) return false;
      if (second < nextSecond(decoder) || second <= decoder.latestRead + 1) return true;
      // Running it ahead must not push out the seconds that another sound is still playing from it.
      const earliest = Math.min(decoder.earliestRead.now, decoder.earliestRead.before);
      return decoder.running !== undefined && ahead(decoder) <= kept && second - earliest < kept;
    };
    return this.#decoders
      .filter(reaches)
      .reverse()
      .sort((a, b) => ahead(a) - ahead(b))[0];
  }

  async #open(source: Source, sound: SoundTrack, firstSecond: number): Promise<Decoder> {
    // Sounds are read in turn, so the latest is the one that will be needed last.
    if (this.#decoders.length >= MOST_DECODERS) await this.#close(this.#decoders.slice(-1));
    const start = (second: number): Blocks => {
      const args = pcmArguments(source, sound, second, SAMPLE_RATE);
      // Damaged packets become silence. FFmpeg would otherwise fail once they are the greater part.
      return readBlocks(["-max_error_rate", "1", ...args], BLOCK_BYTES, { signal: this.signal });
    };
    const mayRun = this.#decoders.filter(({ running }) => running).length < MOST_RUNNING;
    return {
      track: trackOf(source),
      start,
      running: mayRun ? start(firstSecond) : undefined,
      blocks: [],
      firstSecond,
      latestRead: firstSecond,
      earliestRead: { now: Infinity, before: Infinity },
    };
  }
}

function nextSecond({ firstSecond, blocks }: Decoder): number {
  return firstSecond + blocks.length;
}

async function blockAt(decoder: Decoder, second: number, keptSeconds: number): Promise<Float32Array> {
  const { running, blocks } = decoder;
  while (nextSecond(decoder) <= second) {
    const output = running ?? decoder.start(nextSecond(decoder));
    for (let count = running ? 1 : BURST_SECONDS; count > 0; count--) {
      const { done, value } = await output.next();
      blocks.push(done ? new Float32Array() : new Float32Array(value.buffer, 0, value.length / 4));
    }
    if (!running) await output.return(undefined);
    decoder.firstSecond += blocks.splice(0, blocks.length - keptSeconds).length;
  }
  return blocks[second - decoder.firstSecond] ?? new Float32Array();
}
