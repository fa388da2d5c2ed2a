import { chainText, type Filter, filter } from "./filter.ts";
import { inputNear } from "./inputs.ts";
import { readBlocks } from "./run.ts";
import { isIndexed, type SoundTrack, type Source } from "./source.ts";

export interface PcmFormat {
  sampleRate: number;
  channels: 1 | 2;
  encoding: "f32le" | "s16le";
}

/** Long enough for any decoder to settle, and for formats that seek only roughly. */
const PRE_ROLL_SECONDS = 3;
/** Timestamps may stray this far before silence is added or sound dropped to follow them. */
const DRIFT_SECONDS = 0.03;
/** A decoder's first sound comes no later than this after the first packet that it is given. */
const LATEST_START_SECONDS = 0.25;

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
    filter("asetpts", { expr: clockFrom(source, track, seconds) }),
    filter("aresample", { osr: format.sampleRate, async: 1, min_hard_comp: DRIFT_SECONDS, first_pts: 0 }),
    ...toStereo(track),
    filter("aformat", { channel_layouts: layout, sample_fmts: format.encoding === "f32le" ? "flt" : "s16" }),
  ];
  const input = inputNear(source, seconds - PRE_ROLL_SECONDS);
  return ["-copyts", ...input, "-map", `0:${track.stream}`, "-af", chainText(filters), "-f", format.encoding];
}

/** A whole track as mono floats, in blocks of `samples`. The last may be shorter. */
export async function* monoBlocks(
  source: Source,
  track: SoundTrack,
  { sampleRate, samples }: { sampleRate: number; samples: number },
  signal: AbortSignal,
): AsyncGenerator<Float32Array> {
  const { BYTES_PER_ELEMENT } = Float32Array;
  const args = pcmArguments(source, track, 0, { sampleRate, channels: 1, encoding: "f32le" });
  for await (const block of readBlocks(args, samples * BYTES_PER_ELEMENT, { signal }))
    yield new Float32Array(block.buffer, 0, block.length / BYTES_PER_ELEMENT);
}

/**
 * Timestamps that count from `seconds`. When a broadcast changes its sound's format, FFmpeg builds the
 * filters anew, and they must then carry on, not fill the time so far with silence once more.
 */
function clockFrom({ zero, container }: Source, { gaps }: SoundTrack, seconds: number): string {
  const origin = `round((${zero + seconds})/TB)`;
  if (isIndexed({ container })) return `PTS-${origin}`;
  const firstSound = gaps.find(({ start, end }) => start <= seconds && seconds < end)?.end ?? seconds;
  return `PTS-if(gt(STARTT,${zero + firstSound + LATEST_START_SECONDS}),STARTPTS,${origin})`;
}

/** FFmpeg mixes down the layouts that it has a name for, and guesses 5.1 and 7.1 well. These are the rest. */
function toStereo({ channels, layout }: SoundTrack): Filter[] {
  const pan = (left: string, right = left): Filter[] => [
    filter("pan", { args: `stereo|c0=${left}|c1=${right}` }),
  ];
  // Players put mono on both speakers at full level, where FFmpeg's own upmix takes 3 dB off.
  // The first channel of ambisonic sound is all of it, from no direction.
  if (channels === 1 || layout.startsWith("ambisonic")) return pan("c0");
  if (!/unknown|channels/.test(layout) || channels === 6 || channels === 8) return [];
  if (channels === 2) return pan("c0", "c1");
  // A recorder's channels are microphones, and none may be lost.
  const gain = (1 / Math.sqrt(channels)).toFixed(4);
  return pan(Array.from({ length: channels }, (_, channel) => `${gain}*c${channel}`).join("+"));
}
