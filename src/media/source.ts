import type { Size } from "../core/geometry.ts";
import { Failure, type Problem } from "../core/problem.ts";
import { makeRate, type Rate } from "../core/time.ts";

/** All that is known of a file's content. Every time is in seconds on its own clock, which starts at 0. */
export interface Media {
  /** FFmpeg's name for the demuxer, or `still` for a photo. */
  container: string;
  /** The container's timestamp at the clock's zero. */
  zero: number;
  /** 0 for a still, which lasts as long as it is wanted. */
  duration: number;
  /** The frame grid. Stills and sound-only files get a nominal one. */
  rate: Rate;
  frames: number;
  picture: Picture | null;
  /** The track in use, one of `soundTracks`. */
  sound: SoundTrack | null;
  soundTracks: SoundTrack[];
  /** ISO 8601. */
  capturedAt: string | null;
  timecode: string | null;
  /** What was left out or chosen, and why. */
  notes: Problem[];
}

export interface Source extends Media {
  path: string;
  /** A hash of the file's bytes. */
  fingerprint: string;
}

export interface Picture {
  stream: number;
  codec: string;
  /** As displayed: after rotation and pixel aspect. */
  size: Size;
  pixelFormat: string;
  transparent: boolean;
  interlaced: boolean;
  /** Stored upright, with square pixels. */
  asStored: boolean;
  /** Each stored frame falls on its own frame of the grid, with none missing. */
  steady: boolean;
  colour: Colour;
  /** The grid frames on which the first and the last stored frames appear. */
  firstFrame: number;
  lastFrame: number;
  keyframeTimes: number[];
  /** For H.264 on the grid: the frames before which it can be cut without decoding, its end included. */
  cleanCuts: number[];
  /** Input options without which the stream decodes wrongly after a seek. */
  decoderHints: string[];
}

/** In FFmpeg's names, with the gaps filled as players fill them. */
export interface Colour {
  matrix: string;
  range: "tv" | "pc";
  transfer: string;
  primaries: string;
}

export interface SoundTrack {
  stream: number;
  codec: string;
  channels: number;
  sampleRate: number;
  language: string | null;
  title: string | null;
}

export const NOMINAL_RATE = makeRate(30);

export function isStill(media: Media): boolean {
  return media.container === "still";
}

export function pictureOf(source: Source): Picture {
  if (source.picture) return source.picture;
  throw new Failure("source_has_no_picture", `${source.path} has only sound. Name a video or a photo.`, {
    value: source.path,
  });
}

export function unreadable(path: string, cause: string, detail: string | null = null): Failure {
  return new Failure("source_unreadable", `${path} ${cause}`, { value: path, detail });
}

/** The same file, heard through another of its sound tracks, counted from 0. */
export function withSoundTrack(source: Source, track: number): Source {
  const sound = source.soundTracks[track];
  if (sound) return { ...source, sound };
  const count = source.soundTracks.length;
  throw new Failure(
    "audio_track_missing",
    `${source.path} has no audio track ${track}: it has ${count}, counted from 0.`,
    { field: "audio_track", value: track, limit: count - 1 },
  );
}

/** Input options under which a path is one local file: never a protocol, an option or a pattern. */
export function localInput(path: string, demuxers: string): string[] {
  return ["-protocol_whitelist", "file", "-format_whitelist", demuxers, "-i", `file:${path}`];
}

/** Opens a source at or before `seconds`. Its timestamps are the container's, given `-copyts`. */
export function inputNear(source: Source, seconds: number): string[] {
  const seek = ["-noaccurate_seek", "-seek_timestamp", "1", "-ss", (source.zero + seconds).toFixed(6)];
  return [...(seconds > 0 ? seek : []), ...localInput(source.path, source.container)];
}
