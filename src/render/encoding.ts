import type { Rate } from "../core/time.ts";

/** How a programme becomes a file. Lists are FFmpeg's arguments. */
export interface Encoding {
  /** For each span. All spans must come out with the same headers; H.264's take the given id. */
  video(parameterSetId: number): readonly string[];
  /** For the one soundtrack, or null for none. */
  readonly audio: readonly string[] | null;
  /** For joining them, up to the output's name. */
  readonly join: readonly string[];
  /** Whether H.264 that needs no change may be copied in, among spans that libx264 encodes. */
  readonly copies: boolean;
}

export const QUALITIES = ["draft", "standard", "high"] as const;
export type Quality = (typeof QUALITIES)[number];

const X264 = {
  draft: ["-preset", "ultrafast", "-crf", "26"],
  standard: ["-preset", "veryfast", "-crf", "21"],
  high: ["-preset", "medium", "-crf", "17"],
};

export const BT709_TAGS = [
  "-colorspace",
  "bt709",
  "-color_primaries",
  "bt709",
  "-color_trc",
  "bt709",
  "-color_range",
  "tv",
];

/** The fast coder is several times quicker than the default one, and as good at this bit rate. */
const AAC = ["-c:a", "aac", "-b:a", "192k", "-aac_coder", "fast"];

export function h264(quality: Quality): Encoding {
  return {
    video: (id) => ["-c:v", "libx264", ...X264[quality], "-x264-params", `stitchable=1:sps-id=${id}`],
    audio: AAC,
    join: ["-c", "copy", "-movflags", "+faststart+write_colr", "-f", "mp4"],
    copies: true,
  };
}

/** Every piece of a picture is on one clock, whose ticks divide a frame exactly. */
export function clockOf(rate: Rate): { timescale: number; ticksPerFrame: number } {
  const factor = Math.ceil(10_000 / rate.num);
  return { timescale: rate.num * factor, ticksPerFrame: rate.den * factor };
}
