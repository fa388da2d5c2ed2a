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
  /** Whether every frame stands alone, so that none is decoded ahead of its time. */
  readonly intraOnly?: boolean;
}

export const QUALITIES = ["draft", "standard", "high"] as const;
export type Quality = (typeof QUALITIES)[number];

/** What is asked of a video encoder. A bit rate, in bits a second, takes the place of the quality's own. */
export interface Target {
  readonly quality: Quality;
  readonly bitrate?: number | undefined;
  readonly container: "mp4" | "mov";
}

const X264 = {
  draft: { preset: "ultrafast", crf: 26 },
  // With the look-ahead put back, this preset takes 30% less time than veryfast and loses half a decibel.
  standard: {
    preset: "superfast",
    crf: 22.5,
    tuning: ["mbtree=1", "rc-lookahead=10", "chroma-qp-offset=-3"],
  },
  high: { preset: "medium", crf: 17 },
};

const X265 = {
  draft: { preset: "ultrafast", crf: 29 },
  standard: { preset: "veryfast", crf: 23 },
  high: { preset: "medium", crf: 19 },
};

/** LT, 422 and 422 HQ. */
const PRORES_PROFILES = { draft: "1", standard: "2", high: "3" };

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

/** A phone's location, for one, would otherwise be passed on. */
export const NO_METADATA = ["-map_metadata", "-1", "-map_chapters", "-1"];

/** No encoder in use holds a frame back for longer, and a copied piece that did would not fit between its neighbours. */
export const MOST_REORDERED_FRAMES = 4;

/** The fast coder is several times quicker than the default one, and as good at this bit rate. */
const AAC = ["-c:a", "aac", "-b:a", "192k", "-aac_coder", "fast"];

const LOSSLESS_SOUND = ["-c:a", "alac"];

export function h264(quality: Quality, { bitrate, container = "mp4" }: Partial<Target> = {}): Encoding {
  return {
    video: x264(X264[quality], bitrate),
    audio: AAC,
    join: joining(container),
    // Copied frames keep whatever bit rate they had.
    copies: bitrate === undefined,
  };
}

export function hevc({ quality, bitrate, container }: Target): Encoding {
  const settings = ["-x265-params", "log-level=error:open-gop=0:info=0"];
  return {
    video: () => ["-c:v", "libx265", ...effort(X265[quality], bitrate), ...settings],
    audio: AAC,
    // QuickTime refuses the default tag, hev1.
    join: joining(container, "-tag:v", "hvc1"),
    copies: false,
  };
}

export function prores({ quality }: Target): Encoding {
  const profile = ["-profile:v", PRORES_PROFILES[quality], "-vendor", "apl0"];
  return {
    video: () => ["-c:v", "prores_aw", ...profile, "-pix_fmt", "yuv422p10le"],
    audio: LOSSLESS_SOUND,
    join: joining("mov", "-c:a", "pcm_s24le"),
    copies: false,
    intraOnly: true,
  };
}

/** A quick file with no loss to see or hear, for a codec that must take the programme whole. */
export function master(withSound: boolean): Encoding {
  return {
    video: x264({ preset: "ultrafast", crf: 6 }, undefined),
    audio: withSound ? LOSSLESS_SOUND : null,
    join: ["-c", "copy", "-f", "mov"],
    copies: true,
  };
}

interface Effort {
  preset: string;
  crf: number;
  tuning?: readonly string[];
}

function x264(level: Effort, bitrate: number | undefined): Encoding["video"] {
  const settings = (id: number): string =>
    [...(level.tuning ?? []), "stitchable=1", `sps-id=${id}`].join(":");
  return (id) => ["-c:v", "libx264", ...effort(level, bitrate), "-x264-params", settings(id)];
}

function effort({ preset, crf }: Effort, bitrate: number | undefined): string[] {
  return ["-preset", preset, ...(bitrate ? ["-b:v", String(bitrate)] : ["-crf", String(crf)])];
}

function joining(container: Target["container"], ...options: string[]): string[] {
  return ["-c", "copy", ...options, "-movflags", "+faststart+write_colr", "-f", container];
}

/** Every piece of a picture is on one clock, whose ticks divide a frame exactly. */
export function clockOf(rate: Rate): { timescale: number; ticksPerFrame: number } {
  const factor = Math.ceil(10_000 / rate.num);
  return { timescale: rate.num * factor, ticksPerFrame: rate.den * factor };
}
