import { LIMITS } from "../core/limits.ts";
import { type Problem, problem } from "../core/problem.ts";
import type { Interval } from "../core/time.ts";
import { toFrames, toSeconds } from "../core/time.ts";
import { captureTime } from "./capture-time.ts";
import { contentsOf, type Extent, type Frames, listContents } from "./contents.ts";
import { chooseRate } from "./frame-rate.ts";
import { localInput, wholeInput } from "./inputs.ts";
import { describePicture } from "./picture.ts";
import { findRecordings } from "./recordings.ts";
import { findRecoveryPoints } from "./recovery.ts";
import { chooseSound } from "./sound-choice.ts";
import { type Media, NOMINAL_RATE, type SoundTrack, unreadable } from "./source.ts";
import { probeStill } from "./still.ts";
import { DEMUXERS, readHeaders, type Stream } from "./streams.ts";
import { withoutTelecine } from "./telecine.ts";
import type { Stamped } from "./unchanged.ts";

/** Sound that outlasts the picture by less than this is its codec's padding, not content. */
const CODEC_PADDING_SECONDS = 0.065;

/** A file's media without its picture, and a way to describe that. */
interface Outline {
  media: Media;
  stored: Frames["stored"];
  pictureOf(findRecovery?: typeof findRecoveryPoints): Promise<Media["picture"]>;
}

/** All that is needed to use a file as a source. */
export async function probeSource(file: Stamped, signal: AbortSignal): Promise<Media> {
  const still = await probeStill(file.path);
  if (still) return still;
  const { media, stored, pictureOf } = await outlineOf(file.path, signal);
  const [picture, sound] = await Promise.all([
    pictureOf(findRecoveryPoints),
    chooseSound({ ...media, ...file }, signal),
  ]);
  const film = await withoutTelecine({ ...media, ...file, picture }, stored, signal);
  return { ...media, picture, ...sound, ...film };
}

/** What a video or a sound holds, without a look inside any packet. That is enough to check a render. */
export async function probe(path: string, signal: AbortSignal): Promise<Media> {
  const { media, pictureOf } = await outlineOf(path, signal);
  return { ...media, picture: await pictureOf() };
}

/** Works out what a file holds, from its packets where its headers cannot be trusted. */
async function outlineOf(path: string, signal: AbortSignal): Promise<Outline> {
  const [headers, listed] = [readHeaders(path, signal), listContents(localInput(path, DEMUXERS), signal)];
  // If both fail, the headers name the cause.
  await Promise.allSettled([headers, listed]);
  const report = await headers;
  const container = report.format.format_name.split(",")[0] ?? "";
  const videos = report.streams.filter((stream) => stream.codec_type === "video" && !isArtwork(stream));
  // A stream's pixel or sample format is known only once some of it has been decoded.
  const video = preferred(videos.filter((stream) => stream.pix_fmt && stream.width > 0));
  if (videos.length > 0 && !video) throw unreadable(path, "has a picture that this FFmpeg cannot decode.");
  const tracks = report.streams.filter((stream) => stream === video || stream.codec_type === "audio");
  const recordings = await findRecordings(
    path,
    container,
    tracks.map(({ index }) => index),
    signal,
  );
  const input = wholeInput({ path, container, recordings });
  const listing = await (recordings.length > 0 ? listContents(input, signal) : listed);
  const { extents, frames: stored, endsEarly } = contentsOf(listing, container, video?.index);

  const audios = tracks.filter((stream) => stream !== video && extents.has(stream.index));
  const playable = audios.filter((stream) => stream.sample_fmt && stream.channels > 0);
  const audio = preferred(playable);
  const shown = video && extents.get(video.index);
  if (video ? !shown : !audio) {
    const cause = endsEarly
      ? "is truncated. Copy or download it again."
      : "holds no picture or sound that can be read.";
    throw unreadable(path, cause);
  }

  const { rate, steady } = video
    ? chooseRate(stored.times, video.r_frame_rate)
    : { rate: NOMINAL_RATE, steady: false };
  let { start, end } = extentOf(tracks, extents, recordings.length > 0);
  if (endsEarly && end - start < (report.format.duration ?? 0) - 0.5) {
    const held = `${(end - start).toFixed(1)} s of ${report.format.duration?.toFixed(1)} s`;
    throw unreadable(path, `is truncated: it holds ${held}. Copy or download it again.`);
  }
  if (shown) {
    // The zero moves by under half a frame, to put the picture's frames on the grid.
    const lead = shown.start - start < CODEC_PADDING_SECONDS ? 0 : toFrames(shown.start - start, rate);
    start = shown.start - toSeconds(lead, rate);
    const pictureEnd = Math.max(shown.end, (stored.times.at(-1) ?? 0) + toSeconds(1, rate));
    if (end - pictureEnd < CODEC_PADDING_SECONDS) end = pictureEnd;
  }
  if (end - start > LIMITS.seconds) {
    throw unreadable(path, `is longer than the limit of ${LIMITS.seconds / 3600} hours. Split it first.`);
  }

  const frames = Math.max(1, toFrames(end - start, rate));
  const soundTracks = playable.map((stream) => describeSound(stream, extents.get(stream.index), start));
  const tags = { ...report.streams.find((stream) => stream.tags.timecode)?.tags, ...report.format.tags };
  const media: Media = {
    container,
    recordings,
    zero: start,
    duration: shown ? toSeconds(frames, rate) : end - start,
    rate,
    frames,
    picture: null,
    sound: soundTracks.find((track) => track.stream === audio?.index) ?? null,
    soundTracks,
    capturedAt: captureTime([tags["com.apple.quicktime.creationdate"], tags.creation_time]),
    timecode: tags.timecode ?? null,
    notes: notesOn(videos, audios, soundTracks),
  };
  return {
    media,
    stored: stored.stored,
    async pictureOf(findRecovery) {
      if (!video) return null;
      const recoveryPoints = (await findRecovery?.(input, video, stored, signal)) ?? [];
      const clock = { zero: start, rate, steady };
      return describePicture(
        { path, container },
        video,
        videos,
        { ...stored, recoveryPoints },
        clock,
        signal,
      );
    },
  };
}

function isArtwork({ disposition }: Stream): boolean {
  return Boolean(disposition.attached_pic || disposition.timed_thumbnails);
}

function preferred(streams: readonly Stream[]): Stream | undefined {
  return streams.find((stream) => stream.disposition.default) ?? streams[0];
}

/** From the first picture or sound to the last. Subtitles, data and other video tracks have no say. */
function extentOf(tracks: readonly Stream[], extents: Map<number, Extent>, restamped: boolean): Interval {
  let [start, end] = [Infinity, -Infinity];
  for (const stream of tracks) {
    const packets = extents.get(stream.index);
    if (!packets) continue;
    // A sound track's first packets may be priming, which its declared start leaves out.
    const declared = restamped ? 0 : (stream.start_time ?? 0);
    start = Math.min(
      start,
      stream.codec_type === "audio" ? Math.max(packets.start, declared) : packets.start,
    );
    end = Math.max(end, packets.end);
  }
  return { start, end };
}

function describeSound(stream: Stream, extent: Extent | undefined, zero: number): SoundTrack {
  const gaps = extent ? [{ start: zero, end: extent.start }, ...extent.gaps] : [];
  return {
    stream: stream.index,
    streams: [stream.index],
    codec: stream.codec_name ?? "",
    channels: stream.channels,
    layout: stream.channel_layout,
    sampleRate: stream.sample_rate ?? 0,
    mix: { kind: "layout" },
    silent: false,
    gaps: gaps.map(({ start, end }) => ({ start: start - zero, end: end - zero })),
    language: stream.tags.language ?? null,
    title: stream.tags.title ?? stream.tags.name ?? null,
  };
}

function notesOn(videos: Stream[], audios: Stream[], tracks: SoundTrack[]): Problem[] {
  const notes: Problem[] = [];
  if (videos.length > 1) {
    notes.push(
      problem("several_video_tracks", `The file has ${videos.length} video tracks. The default is used.`),
    );
  }
  for (const audio of audios.filter(({ index }) => !tracks.some((track) => track.stream === index))) {
    const message = `An audio track (${audio.codec_tag_string}) is left out: this FFmpeg cannot decode it.`;
    notes.push(problem("track_without_decoder", message));
  }
  return notes;
}
