import { pipeline } from "node:stream/promises";
import { areaOf } from "../core/geometry.ts";
import { chainText, scaleTo } from "./filter.ts";
import { byteReader, readTags, type Tag } from "./flv.ts";
import { Graph } from "./graph.ts";
import { inputChain, type Reading } from "./input-chain.ts";
import { inputNear } from "./inputs.ts";
import { start } from "./run.ts";
import { isIndexed, pictureOf, type Source } from "./source.ts";
import { needsColourTable } from "./tone-map.ts";

/** FLV has no negative times, and an edit list may hide frames before the clock's zero. */
const ZERO_SECONDS = 1000;

/** Whether a source passes through FLV unchanged, which keeps no rotation and rounds times to milliseconds. */
export function canThin(source: Source): boolean {
  const { codec, asStored, steady, interlaced, colour } = pictureOf(source);
  return (
    isIndexed(source) && codec === "h264" && asStored && steady && !interlaced && !needsColourTable(colour)
  );
}

/**
 * A whole source through the input chain as `yuv420p` frames of an even size, decoding only the coded frames
 * that `thin` lets through. In place of each other one, the frame before it is repeated.
 */
export async function* thinnedFrames(
  source: Source,
  reading: Reading,
  thin: (tags: AsyncIterable<Tag>) => AsyncIterable<Tag>,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  const { stream, decoderHints } = pictureOf(source);
  const copy = [
    "-map",
    `0:${stream}`,
    "-c",
    "copy",
    "-output_ts_offset",
    (ZERO_SECONDS - source.zero).toFixed(6),
  ];
  const whole = { from: 0, to: source.frames };
  const { filters } = inputChain({ ...source, zero: ZERO_SECONDS }, whole, reading, new Graph().attach);
  const input = [
    "-reinit_filter",
    "0",
    ...decoderHints,
    ...(reading.rough?.decoder ?? []),
    "-f",
    "flv",
    "-i",
    "pipe:0",
  ];
  const output = [
    // Shrinking first spares doing so for each repeat.
    "-vf",
    chainText([...scaleTo(reading.size, reading.rough?.scaler), ...filters]),
    "-fps_mode",
    "passthrough",
    "-f",
    "rawvideo",
    "-pix_fmt",
    "yuv420p",
  ];

  const left = new AbortController();
  const options = { signal: AbortSignal.any([signal, left.signal]) };
  try {
    const demuxer = await start(
      "ffmpeg",
      ["-copyts", ...inputNear(source, 0), ...copy, "-f", "flv", "pipe:1"],
      options,
    );
    const decoder = await start("ffmpeg", ["-copyts", ...input, ...output, "pipe:1"], options);
    // The decoder stops reading once it has its last frame. Any real fault shows in how the two programs end.
    const fed = pipeline(bytesOf(thin(readTags(demuxer.stdout))), decoder.stdin).then(
      () => demuxer.done,
      () => {},
    );
    fed.catch(() => {});
    const read = byteReader(decoder.stdout);
    const bytes = areaOf(reading.size) * 1.5;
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

async function* bytesOf(tags: AsyncIterable<Tag>): AsyncGenerator<Buffer> {
  for await (const { bytes } of tags) yield bytes;
}
