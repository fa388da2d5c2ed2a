import { pipeline } from "node:stream/promises";
import { eachFrame, overlapping, type Range, toFrames, without } from "../core/time.ts";
import { chainText, scaleTo } from "./filter.ts";
import { byteReader, type FlvTag, readTags } from "./flv.ts";
import { frameBytes, rawOutput } from "./frames.ts";
import { inputChain, type ReadOptions, seekTime } from "./input-chain.ts";
import { inputNear } from "./inputs.ts";
import { start } from "./run.ts";
import { hasClosedGops, isIndexed, pictureOf, type Source } from "./source.ts";
import { needsColourTable } from "./tone-map.ts";
import { GraphText } from "./wiring.ts";

/** FLV has no negative times, and an edit list may hide frames before the clock's zero. */
const ZERO_SECONDS = 1000;

/**
 * Whether any of a source's GOPs can be left out, and it passes through FLV unchanged, which keeps no rotation
 * and rounds times to milliseconds.
 */
export function canThin(source: Source): boolean {
  const { asStored, turn, steady, interlaced, colour } = pictureOf(source);
  return (
    isIndexed(source) &&
    hasClosedGops(source) &&
    asStored &&
    !turn &&
    steady &&
    !interlaced &&
    !needsColourTable(colour)
  );
}

/**
 * Ranges of whole GOPs through the input chain, by one decoder, as `yuv420p` frames of an even size. Only the
 * coded frames that `thin` lets through are decoded. In place of each other one, the frame before it is repeated.
 */
export async function* thinnedFrames(
  source: Source,
  ranges: readonly Range[],
  reading: ReadOptions,
  thin: (tags: AsyncIterable<FlvTag>) => AsyncIterable<FlvTag>,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  const whole = { from: ranges[0]?.from ?? 0, to: ranges.at(-1)?.to ?? 0 };
  const gaps = without(whole, ranges);
  const isInGap = (frame: number): boolean => overlapping(gaps, { from: frame, to: frame + 1 }).length > 0;
  async function* wantedBytes(tags: AsyncIterable<FlvTag>): AsyncGenerator<Buffer> {
    for await (const { bytes, frame } of thin(tags)) {
      if (!frame || !isInGap(toFrames(frame.time / 1000 - ZERO_SECONDS, source.rate))) yield bytes;
    }
  }
  const only = ranges.flatMap((range) => eachFrame(range, (frame) => frame));
  const left = new AbortController();
  const options = { signal: AbortSignal.any([signal, left.signal]) };
  try {
    const demuxer = await start("ffmpeg", toFlv(source, whole.from), options);
    const decoder = await start("ffmpeg", fromFlv(source, whole, { ...reading, only }), options);
    // The decoder stops reading once it has its last frame. Any real fault shows in how the two programs end.
    const fed = pipeline(wantedBytes(readTags(demuxer.stdout)), decoder.stdin).then(
      () => demuxer.done,
      () => {},
    );
    fed.catch(() => {});
    const read = byteReader(decoder.stdout);
    const bytes = frameBytes(reading.size, "yuv420p");
    for (let frame = await read(bytes); frame; frame = await read(bytes)) yield frame;
    await fed;
    await decoder.done;
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    left.abort();
  }
}

function toFlv(source: Source, first: number): string[] {
  const picture = pictureOf(source);
  const input = inputNear(source, seekTime(source, picture, first));
  const clock = ["-output_ts_offset", (ZERO_SECONDS - source.zero).toFixed(6)];
  return ["-copyts", ...input, "-map", `0:${picture.stream}`, "-c", "copy", ...clock, "-f", "flv", "pipe:1"];
}

function fromFlv(source: Source, range: Range, reading: ReadOptions): string[] {
  const { filters } = inputChain({ ...source, zero: ZERO_SECONDS }, range, reading, new GraphText());
  // Shrinking first spares doing so for each repeat.
  const chain = chainText([...scaleTo(reading.size, reading.rough?.scaler), ...filters]);
  const decoder = [...pictureOf(source).decoderHints, ...(reading.rough?.decoder ?? [])];
  // `async` takes in packets ahead of the decoder, which then has work while the server computes.
  return [
    ...["-copyts", "-reinit_filter", "0", ...decoder, "-f", "flv", "-i", "async:pipe:0"],
    ...["-map", "0:v", "-filter_threads", "1", "-vf", chain, "-fps_mode", "passthrough"],
    ...[...rawOutput(reading.size, "yuv420p"), "pipe:1"],
  ];
}
