import type { Metadata, Sharp } from "sharp";
import type { Size } from "../core/geometry.ts";
import { messageOf } from "../core/problem.ts";
import { type Media, NOMINAL_RATE, unreadable } from "./source.ts";

/** sharp takes a while to load, and the server must answer before it is needed. */
export async function loadSharp(): Promise<typeof import("sharp").default> {
  const { default: sharp } = await import("sharp");
  // Its cache goes by path, and would outlive a change to the file.
  sharp.cache(false);
  return sharp;
}

async function openImage(path: string): Promise<Sharp> {
  const sharp = await loadSharp();
  return sharp(path, { autoOrient: true, failOn: "truncated" });
}

/** Describes a photo or a drawing. Undefined for anything else, animations included. */
export async function probeStill(path: string): Promise<Media | undefined> {
  const image = await openImage(path);
  const metadata = await image.metadata().catch(() => undefined);
  if (!metadata || (metadata.format === "gif" && (metadata.pages ?? 1) > 1)) return undefined;
  if (metadata.compression === "hevc") {
    throw unreadable(path, "is a HEIC photo, which cannot be decoded. Export it as JPEG.");
  }
  const thumbnail = await image
    .resize(64, 64, { fit: "fill" })
    .ensureAlpha()
    .raw()
    .toBuffer()
    .catch((error: unknown) => {
      throw unreadable(path, "is a truncated or damaged image. Copy it again.", messageOf(error));
    });
  return {
    container: "still",
    zero: 0,
    duration: 0,
    rate: NOMINAL_RATE,
    frames: 1,
    picture: {
      stream: 0,
      codec: metadata.format,
      size: metadata.autoOrient,
      pixelFormat: "rgba",
      transparent: thumbnail.some((value, index) => index % 4 === 3 && value < 255),
      interlaced: false,
      asStored: false,
      steady: true,
      colour: { matrix: "rgb", range: "pc", transfer: "bt709", primaries: "bt709" },
      firstFrame: 0,
      lastFrame: 0,
      keyframeTimes: [0],
      cleanCuts: [],
      decoderHints: [],
    },
    sound: null,
    soundTracks: [],
    capturedAt: exifTime(metadata),
    timecode: null,
    notes: [],
  };
}

/** EXIF keeps times as text. The earliest is the capture; later ones are edits. */
function exifTime({ exif }: Metadata): string | null {
  const times = exif?.toString("latin1").match(/[12]\d{3}:\d\d:\d\d \d\d:\d\d:\d\d/g) ?? [];
  return times.sort()[0]?.replace(/^(\d+):(\d+):(\d+) /, "$1-$2-$3T") ?? null;
}

/** A still as an upright sRGB PNG of the given size. Drawings are rendered at that size, not enlarged. */
export async function stillAsPng(path: string, size: Size): Promise<Buffer> {
  const image = await openImage(path);
  return image.resize(size.width, size.height, { fit: "fill" }).png({ compressionLevel: 0 }).toBuffer();
}
