import type { Sharp } from "sharp";
import { Failure } from "../core/problem.ts";
import { rawFrames, type Tap } from "../media/frames.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** Twelve JPEGs of this size, in base64, leave 100 kB of a 1 MB reply for its text. */
export const JPEG_BYTES = 56_000;

const QUALITIES = [78, 62, 46, 30, 15, 6];

/** The RGB pixels of a stream's first frame. `subject` names the frame in the error if it does not decode. */
export function firstFrame(
  { cache, light }: Runtime,
  tap: Tap,
  subject: string,
  signal: AbortSignal,
): Promise<Buffer> {
  return light(signal, () =>
    cache.withScratch(async (folder) => {
      for await (const pixels of rawFrames(tap, "rgb24", { folder, signal })) return pixels;
      throw new Failure("source_unreadable", `${subject} does not decode. The file is damaged there.`);
    }),
  );
}

/** An image as the best JPEG that fits in `bytes`. */
export async function jpegWithin(image: Sharp, bytes: number): Promise<Buffer> {
  let jpeg: Buffer = Buffer.alloc(0);
  for (const quality of QUALITIES) {
    jpeg = await image.jpeg({ quality }).toBuffer();
    if (jpeg.length <= bytes) break;
  }
  return jpeg;
}
