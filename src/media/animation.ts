import { areaOf } from "../core/geometry.ts";
import { LIMITS } from "../core/limits.ts";
import { evenParts, lengthOf, type Range, toFrames, toSeconds } from "../core/time.ts";
import { chooseRate } from "./frame-rate.ts";
import { loadSharp } from "./image-file.ts";
import { type Media, type Picture, pictureOf, type Source, unreadable } from "./source.ts";
import { confirmUnchanged } from "./unchanged.ts";

// FFmpeg cannot decode animated WebP, so sharp does. Each of its images counts as a keyframe.

const CONTAINER = "animated webp";
/** Browsers show an image that asks for 10 ms or less for 100 ms. */
const DELAY_MILLISECONDS = { tooShort: 10, instead: 100 };
/** This bounds the memory that decoding takes. */
const PIXELS_AT_ONCE = 16e6;

export function isAnimation({ container }: Media): boolean {
  return container === CONTAINER;
}

/** A description of the first image, made into that of images that last `delays` milliseconds each. */
export function animated(
  path: string,
  first: Media & { picture: Picture },
  delays: readonly number[],
): Media {
  let end = 0;
  const times = delays.map((delay) => {
    const start = end;
    end += delay > DELAY_MILLISECONDS.tooShort ? delay : DELAY_MILLISECONDS.instead;
    return start / 1000;
  });
  if (end / 1000 > LIMITS.seconds) throw unreadable(path, `is longer than ${LIMITS.seconds / 3600} hours.`);
  const { rate, steady } = chooseRate(times, `${1000 * times.length}/${end}`);
  const lastFrame = toFrames(times.at(-1) ?? 0, rate);
  const frames = Math.max(lastFrame + 1, toFrames(end / 1000, rate));
  return {
    ...first,
    container: CONTAINER,
    duration: toSeconds(frames, rate),
    rate,
    frames,
    picture: { ...first.picture, steady, lastFrame, keyframeTimes: times, surges: times.map(() => false) },
  };
}

/** Some of its images, counted from 0, as PNG files end to end. */
export async function animationAsPngs(source: Source, images: Range): Promise<Buffer> {
  const sharp = await loadSharp();
  const { size } = pictureOf(source);
  const bytes = areaOf(size) * 4;
  const batches = Math.min(lengthOf(images), Math.ceil((lengthOf(images) * areaOf(size)) / PIXELS_AT_ONCE));
  const pngs: Buffer[] = [];
  try {
    for (const batch of evenParts(images, batches)) {
      const pages = { page: batch.from, pages: lengthOf(batch), limitInputPixels: false };
      const pixels = await sharp(source.path, pages).ensureAlpha().raw().toBuffer();
      for (let at = 0; at < pixels.length; at += bytes) {
        const image = sharp(pixels.subarray(at, at + bytes), { raw: { ...size, channels: 4 } });
        pngs.push(await image.png({ compressionLevel: 1 }).toBuffer());
      }
    }
  } finally {
    confirmUnchanged(source);
  }
  return Buffer.concat(pngs);
}
