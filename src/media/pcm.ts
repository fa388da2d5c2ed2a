import { chainText, filter } from "./filter.ts";
import { inputNear, type SoundTrack, type Source } from "./source.ts";

export interface PcmFormat {
  sampleRate: number;
  channels: 1 | 2;
  encoding: "f32le" | "s16le";
}

/** Long enough for any decoder to settle, and for formats that seek only roughly. */
const PRE_ROLL_SECONDS = 3;
/** Timestamps may stray this far before silence is added or sound dropped to follow them. */
const DRIFT_SECONDS = 0.03;

/**
 * FFmpeg's arguments, up to the output's name, for a track's samples from `seconds` on.
 * A late start and any gaps are filled with silence, so a sample's index is its time.
 */
export function pcmArguments(
  source: Source,
  track: SoundTrack,
  seconds: number,
  format: PcmFormat,
): string[] {
  const layout = format.channels === 1 ? "mono" : "stereo";
  const filters = [
    filter("asetpts", { expr: `PTS-round((${source.zero + seconds})/TB)` }),
    filter("aresample", { osr: format.sampleRate, async: 1, min_hard_comp: DRIFT_SECONDS, first_pts: 0 }),
    // Players put mono on both speakers at full level, where FFmpeg's own upmix takes 3 dB off.
    ...(track.channels === 1 && format.channels === 2 ? [filter("pan", { args: "stereo|c0=c0|c1=c0" })] : []),
    filter("aformat", { channel_layouts: layout, sample_fmts: format.encoding === "f32le" ? "flt" : "s16" }),
  ];
  const input = inputNear(source, seconds - PRE_ROLL_SECONDS);
  return ["-copyts", ...input, "-map", `0:${track.stream}`, "-af", chainText(filters), "-f", format.encoding];
}
