import type { Box, Size } from "../core/geometry.ts";
import { firstIndex } from "../core/numbers.ts";
import { Failure, type Problem, problem } from "../core/problem.ts";
import { fpsOf, makeRate, type Rate } from "../core/time.ts";
import type { Group } from "./group.ts";
import type { Stamped } from "./unchanged.ts";

/** All that is known of a file's content. Every time is in seconds on its own clock, which starts at 0. */
export interface Media {
  /** FFmpeg's name for the demuxer, or `still` for a photo. */
  container: string;
  /** For a file whose clock jumps: its parts, which are read end to end. Otherwise empty. */
  recordings: Recording[];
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
  /** The file's own tracks in order, then each stereo pair that two of its mono tracks make. */
  soundTracks: SoundTrack[];
  /** ISO 8601. */
  capturedAt: string | null;
  timecode: string | null;
  /** What was left out or chosen, and why. */
  notes: Problem[];
  /** Set if it is a sync group, and no file. Its path is then its name. */
  group?: Group;
}

export interface Recording {
  firstByte: number;
  /** 0 for the end of the file. */
  endByte: number;
  seconds: number;
}

export interface Source extends Media, Stamped {
  /** The SHA-256 of the file's bytes. For an SVG that links files, a hash of that and theirs. */
  fingerprint: string;
  /** The real paths of the files that an SVG draws. */
  linkedFiles: string[];
}

export interface Picture {
  stream: number;
  codec: string;
  /** As displayed: after cropping, pixel aspect and rotation. */
  size: Size;
  /** As FFmpeg hands over its first frame: turned upright, but neither cropped nor with square pixels. */
  decodedSize: Size;
  /** The part of such a frame that is shown, or null for all of it. */
  crop: Box | null;
  /** Null if it is stored upright, or at an odd angle, which is left to FFmpeg. */
  turn: Orientation | null;
  pixelFormat: string;
  transparent: boolean;
  interlaced: boolean;
  /** Set if it is film with 3:2 pulldown baked in. The grid is then the film's. */
  telecine?: Telecine;
  /** Its packets can be used as they are: turned by right angles at most, uncropped, with square pixels and one configuration. */
  asStored: boolean;
  /** Each stored frame falls on its own frame of the grid, with none missing. */
  steady: boolean;
  colour: Colour;
  /** Null for an ordinary flat picture. */
  projection: Projection | null;
  /** The grid frames on which the first and the last stored frames appear. */
  firstFrame: number;
  lastFrame: number;
  keyframeTimes: number[];
  /** Further places at which decoding can start, in a stream with intra refresh. */
  recoveryPoints: RecoveryPoint[];
  /** For each keyframe, whether a frame in its GOP is unusually large. */
  surges: boolean[];
  /** For H.264 on the grid: the frames before which it can be cut without decoding, its end included. */
  cleanCuts: number[];
  /** Input options without which the stream decodes wrongly. */
  decoderHints: string[];
  /** How many frames late the decoder stamps each frame, where the container gives it no time. */
  lag: number;
}

/** The video that a film is stored as. */
export interface Telecine {
  /** Top field first, or bottom field first. */
  order: "tff" | "bff";
  /** The first frame whose first field repeats the one before. Every fifth does so after it. */
  repeatAt: number;
  rate: Rate;
  firstFrame: number;
  lastFrame: number;
}

/** How a stored frame is brought upright: mirrored, and then perhaps transposed. */
export interface Orientation {
  hflip: boolean;
  vflip: boolean;
  transpose: boolean;
}

export interface RecoveryPoint {
  time: number;
  /** When a decoder that starts there has the whole picture. */
  wholeAt: number;
}

/** In FFmpeg's names, with the gaps filled as players fill them. */
export interface Colour {
  matrix: string;
  range: "tv" | "pc";
  transfer: string;
  primaries: string;
}

/** How a 360-degree or stereoscopic picture is laid out in its frame, in ffprobe's names. */
export interface Projection {
  spherical: {
    /** Such as "equirectangular", "tiled equirectangular" or "cubemap". */
    mapping: string;
    /** In whole degrees. */
    yaw: number;
    pitch: number;
    roll: number;
    /** For a tile: how many stored pixels of the whole sphere lie beyond each of its edges. Otherwise 0. */
    bounds: { left: number; top: number; right: number; bottom: number };
    /** For a cubemap: the pixels around each face. Otherwise 0. */
    padding: number;
  } | null;
  stereo: {
    /** Such as "side by side" or "top and bottom". */
    mode: string;
    /** The right eye comes first. */
    inverted: boolean;
  } | null;
}

export interface SoundTrack {
  /** Names the track in projects and caches: its stream's index, or for a pair a number that no stream has. */
  stream: number;
  /** The stream that holds it, or a pair's left and right. */
  streams: number[];
  codec: string;
  channels: number;
  /** FFmpeg's name for it, or "unknown". */
  layout: string;
  sampleRate: number;
  mix: ChannelMix;
  /** All of it was heard, and it has no sound. Looked for only where a file has several tracks or channels. */
  silent: boolean;
  /** When its sound is missing: before it starts, and wherever it breaks off for a second or more. */
  gaps: { start: number; end: number }[];
  language: string | null;
  title: string | null;
}

/** How a microphone stands to the others that it is mixed with. */
export interface Pickup {
  /** The multiplier for its sound in the mix. */
  readonly gain: number;
  /** In decibels. With this taken off, the microphone that is nearest to a voice is the loudest. */
  readonly sensitivity: number;
  /** How many decibels below the nearest microphone it then hears another's voice. */
  readonly isolation: number;
}

/** How a track's channels become stereo. */
export type ChannelMix =
  | PlainMix
  /** Each channel is somebody's microphone, and is centred without its bleed. `plain` takes them as one. */
  | { kind: "personal"; microphones: Pickup[]; plain: PlainMix };

export type PlainMix =
  /** As its layout says, which leaves out a low-frequency channel. */
  | { kind: "layout" }
  | { kind: "layout with LFE" }
  /** Its channels are microphones: their sum, at this gain, plays on both sides. */
  | { kind: "centre"; gain: number }
  /** The right channel is turned over in these stretches, in which it would cancel the left. */
  | { kind: "invert right"; stretches: { start: number; end: number }[] };

export const NOMINAL_RATE = makeRate(30);
/** A keyframe that is up to this many frames late for its tick is still the one to seek to. */
export const SEEK_LEAD = 0.25;

export function isStill(media: Media): boolean {
  return media.container === "still";
}

export function pictureOf(source: Source): Picture {
  if (source.picture) return source.picture;
  throw new Failure("source_has_no_picture", `${source.path} has only sound. Name a video or a photo.`, {
    value: source.path,
  });
}

/** For each keyframe, the first frame that can be read without decoding the GOP before it. */
export function keyframesOf(source: Source): number[] {
  return pictureOf(source).keyframeTimes.map((time) => Math.ceil(time * fpsOf(source.rate) - SEEK_LEAD));
}

/** The index of the keyframe from which a frame is decoded, or -1 if it lies before them all. */
export function gopAt(keyframes: readonly number[], frame: number): number {
  return firstIndex(keyframes, (keyframe) => keyframe > frame) - 1;
}

/** Whether it is H.264 in which no frame depends on another GOP. */
export function hasClosedGops(source: Source): boolean {
  return pictureOf(source).cleanCuts.length > keyframesOf(source).filter((frame) => frame >= 0).length;
}

export function unreadable(path: string, cause: string, detail: string | null = null): Failure {
  return new Failure("source_unreadable", `${path} ${cause}`, { value: path, detail });
}

/** Whether its container has an index and stores each frame's time, as MP4, MOV and Matroska do. */
export function isIndexed({ container }: Pick<Media, "container">): boolean {
  return container === "mov" || container === "matroska";
}

/** Names the sound that a source is heard through. */
export function trackOf({ fingerprint, sound }: Source): string {
  const mix = sound && sound.mix.kind !== "layout" ? `:${sound.mix.kind}` : "";
  return `${fingerprint}:${sound?.stream}${mix}`;
}

/** Whether the track in use has a person on each channel. */
export function hasPersonalChannels({ sound }: Media): boolean {
  return sound?.mix.kind === "personal";
}

/** The same file, with its channels taken as one microphone. */
export function asOneMicrophone(source: Source): Source {
  const { sound } = source;
  return sound?.mix.kind === "personal" ? { ...source, sound: { ...sound, mix: sound.mix.plain } } : source;
}

/** The number that `withSoundTrack` takes for the track in use. Undefined where there is no choice. */
export function chosenTrack({ sound, soundTracks }: Media): number | undefined {
  return soundTracks.length > 1 ? soundTracks.findIndex(({ stream }) => stream === sound?.stream) : undefined;
}

/** The same file, heard through another of its sound tracks, counted from 0. */
export function withSoundTrack(source: Source, track: number): Source {
  const sound = source.soundTracks[track];
  if (sound) return { ...source, sound, notes: notesWith(source, sound) };
  const count = source.soundTracks.length;
  throw new Failure(
    "audio_track_missing",
    `${source.path} has no audio track ${track}: it has ${count}, counted from 0.`,
    { field: "audio_track", value: track, limit: count - 1 },
  );
}

/** A file's notes when `used` is the track in use. They warn of every other track that may have sound. */
export function notesWith(
  { notes, soundTracks }: Pick<Media, "notes" | "soundTracks">,
  used: SoundTrack,
): Problem[] {
  const others = notes.filter(({ code }) => code !== "several_audio_tracks");
  const leftOut = soundTracks.flatMap(({ stream, streams, silent }, index) =>
    streams.length === 1 && !silent && !used.streams.includes(stream) ? index : [],
  );
  if (leftOut.length === 0) return others;
  const indexOf = (stream: number): number => soundTracks.findIndex((track) => track.stream === stream);
  const value = indexOf(used.stream);
  const pair =
    used.streams.length > 1 ? ` (tracks ${used.streams.map(indexOf).join(" and ")} as stereo)` : "";
  const unheard = leftOut.length > 1 ? `tracks ${leftOut.join(", ")} are` : `track ${leftOut[0]} is`;
  const message =
    `Audio track ${value}${pair} is used${used.silent ? ", which is silent," : ""} and ${unheard} left out. ` +
    "To use another, give `audio_track` to analyze_video or in a segment.";
  const detail = soundTracks.map(({ codec, channels, language, title, streams, silent }, index) => ({
    index,
    codec,
    channels,
    language,
    title,
    ...(streams.length > 1 && { pair_of: streams.map(indexOf) }),
    ...(silent && { silent }),
  }));
  return [...others, problem("several_audio_tracks", message, { field: "audio_track", value, detail })];
}
