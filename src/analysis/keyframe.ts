import { type Size, within } from "../core/geometry.ts";
import { Failure } from "../core/problem.ts";
import { unwatched } from "../core/task.ts";
import { rawFrames } from "../media/frames.ts";
import { Graph } from "../media/graph.ts";
import { light } from "../media/queues.ts";
import { pictureOf, type Source } from "../media/source.ts";
import { loadSharp } from "../media/still.ts";
import type { Workshop } from "./workshop.ts";

const KEYFRAME_VERSION = 1;
const LONGEST_SIDE = 768;
/** Twelve of these, in base64, leave 100 kB of a 1 MB reply for its text. */
const MOST_BYTES = 56_000;
const QUALITIES = [78, 62, 46, 30, 15, 6];

/** One frame as it will render, as a JPEG that is small enough to show an agent twelve at once. */
export function keyframeJpeg(
  workshop: Workshop,
  source: Source,
  frame: number,
  signal: AbortSignal,
): Promise<Buffer> {
  const key = ["keyframe", KEYFRAME_VERSION, source.fingerprint, frame];
  return workshop.cache.remember(key, unwatched(signal), async (task) => {
    const size = within(pictureOf(source).size, LONGEST_SIDE);
    const encode = await readFrame(workshop, source, frame, size, task.signal);
    let jpeg: Buffer = Buffer.alloc(0);
    for (const quality of QUALITIES) {
      jpeg = await encode(quality);
      if (jpeg.length <= MOST_BYTES) break;
    }
    return jpeg;
  });
}

/** Decodes one frame. Returns a function that encodes it as a JPEG of a given quality. */
export function readFrame(
  { cache }: Workshop,
  source: Source,
  frame: number,
  size: Size,
  signal: AbortSignal,
): Promise<(quality: number) => Promise<Buffer>> {
  const graph = new Graph();
  const pad = graph.read(source, { from: frame, to: frame + 1 }, { size });
  return light(signal, () =>
    cache.withScratch(async (folder) => {
      for await (const pixels of rawFrames({ graph, pad, size }, "rgb24", { folder, signal })) {
        const sharp = await loadSharp();
        const image = sharp(pixels, { raw: { ...size, channels: 3 } });
        return (quality: number) => image.jpeg({ quality }).toBuffer();
      }
      throw new Failure("source_unreadable", `${source.path} is damaged: frame ${frame} does not decode.`, {
        value: source.path,
      });
    }),
  );
}
