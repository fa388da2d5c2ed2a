import type { Metadata } from "sharp";
import type { Size } from "../core/geometry.ts";
import { Failure, messageOf, problem } from "../core/problem.ts";
import { animated } from "./animation.ts";
import { captureTime } from "./capture-time.ts";
import { openImage } from "./image-file.ts";
import { type Media, NOMINAL_RATE, type Picture, type Source, unreadable } from "./source.ts";
import { confirmUnchanged } from "./unchanged.ts";

/** Describes a photo, a drawing or an animated WebP. Undefined for anything else, such as a GIF that moves. */
export async function probeStill(path: string): Promise<Media | undefined> {
  const damaged = (error: unknown): never => {
    if (error instanceof Failure && error.problem.code !== "ffmpeg_failed") throw error;
    throw unreadable(path, "is a truncated or damaged image. Copy it again.", messageOf(error));
  };
  const image = await openImage(path).catch(damaged);
  if (!image) return undefined;
  const { metadata } = image;
  const pages = metadata.pages ?? 1;
  if (metadata.format === "gif" && pages > 1) return undefined;
  const thumbnail = await image
    .decode()
    .then((pixels) => pixels.resize(64, 64, { fit: "fill" }).ensureAlpha().raw().toBuffer())
    .catch(damaged);
  const moves = metadata.format === "webp" && pages > 1;
  const first: Media & { picture: Picture } = {
    container: "still",
    recordings: [],
    zero: 0,
    duration: 0,
    rate: NOMINAL_RATE,
    frames: 1,
    picture: {
      stream: 0,
      codec: metadata.format,
      size: metadata.autoOrient,
      decodedSize: metadata.autoOrient,
      crop: null,
      pixelFormat: "rgba",
      transparent: moves
        ? metadata.hasAlpha
        : thumbnail.some((value, index) => index % 4 === 3 && value < 255),
      interlaced: false,
      turn: null,
      asStored: false,
      steady: true,
      colour: { matrix: "rgb", range: "pc", transfer: "bt709", primaries: "bt709" },
      projection: null,
      firstFrame: 0,
      lastFrame: 0,
      keyframeTimes: [0],
      recoveryPoints: [],
      surges: [false],
      cleanCuts: [],
      decoderHints: [],
      lag: 0,
    },
    sound: null,
    soundTracks: [],
    capturedAt: exifTime(metadata),
    timecode: null,
    notes: [],
  };
  if (moves) return animated(path, first, metadata.delay ?? []);
  if (pages === 1) return first;
  return {
    ...first,
    notes: [problem("first_frame_only", `The file holds ${pages} images. The first is used.`)],
  };
}

/** EXIF keeps times as text. The earliest is the capture; later ones are edits. */
function exifTime({ exif }: Metadata): string | null {
  const times = exif?.toString("latin1").match(/[12]\d{3}:\d\d:\d\d \d\d:\d\d:\d\d/g) ?? [];
  return captureTime(times.sort().map((time) => time.replace(/^(\d+):(\d+):(\d+) /, "$1-$2-$3T")));
}

/** A still as an upright sRGB PNG of the given size. Drawings are rendered at that size, not enlarged. */
export async function stillAsPng(source: Source, size: Size): Promise<Buffer> {
  try {
    const image = await (await openImage(source.path))?.decode();
    if (!image) throw unreadable(source.path, "can no longer be read as an image.");
    return await image
      .resize(size.width, size.height, { fit: "fill" })
      .png({ compressionLevel: 0 })
      .toBuffer();
  } finally {
    confirmUnchanged(source);
  }
}
