import { clipRange } from "../compose/placement.ts";
import { LIMITS } from "../core/limits.ts";
import { Failure } from "../core/problem.ts";
import { type Rate, shownSeconds, toFrames, toSeconds } from "../core/time.ts";
import { EMPTY_TRACK, type StoredClip, type StoredTimeline, type StoredTrack } from "./stored.ts";

/** A clip, with its track's number and its neighbours there. */
export interface Found {
  readonly clip: StoredClip;
  readonly track: number;
  readonly previous: StoredClip | undefined;
  readonly next: StoredClip | undefined;
}

/** A move of whatever starts at or after frame `from`: on one track, or on all of them and in the captions. */
export interface Ripple {
  readonly from: number;
  readonly by: number;
  readonly allTracks: boolean;
}

export function endOf(clip: StoredClip | undefined): number {
  return clip ? clipRange(clip).to : 0;
}

export function findClip({ tracks }: StoredTimeline, id: string): Found {
  for (const [index, { clips }] of tracks.entries()) {
    const position = clips.findIndex((clip) => clip.id === id);
    const clip = clips[position];
    if (clip) return { clip, track: index + 1, previous: clips[position - 1], next: clips[position + 1] };
  }
  const message = `The timeline has no clip "${id}". inspect_timeline lists the clips, and the next id.`;
  throw new Failure("unknown_clip", message, { field: "clip_id", value: id });
}

/** Changes a track, which is made, with any below it, if it is new. */
export function withTrack(
  timeline: StoredTimeline,
  number: number,
  change: (track: StoredTrack) => StoredTrack,
): StoredTimeline {
  const tracks = Array.from({ length: Math.max(number, timeline.tracks.length) }, (_, index) => {
    const track = timeline.tracks[index] ?? EMPTY_TRACK;
    return index + 1 === number ? change(track) : track;
  });
  return { ...timeline, tracks };
}

/** Takes the clip `removed` off a track, ripples what is left, and puts `added` on it. */
export function rearranged(
  timeline: StoredTimeline,
  number: number,
  {
    removed,
    added = [],
    ripple,
  }: { removed?: string; added?: readonly StoredClip[]; ripple?: Ripple | undefined },
): StoredTimeline {
  const moved = (clips: readonly StoredClip[]): readonly StoredClip[] =>
    ripple
      ? clips.map((clip) => (clip.start < ripple.from ? clip : { ...clip, start: clip.start + ripple.by }))
      : clips;
  const lifted = withTrack(timeline, number, (track) => ({
    ...track,
    clips: track.clips.filter(({ id }) => id !== removed),
  }));
  const tracks = lifted.tracks.map((track, index) => {
    const isOwn = index + 1 === number;
    if (!isOwn && !ripple?.allTracks) return track;
    return {
      ...track,
      clips: inOrder([...moved(track.clips), ...(isOwn ? added : [])], index + 1, timeline.canvas.rate),
    };
  });
  return {
    ...timeline,
    tracks,
    captions: ripple?.allTracks ? movedCaptions(timeline, ripple) : timeline.captions,
  };
}

/** Puts a changed clip in the place of its former self. */
export function withClip(timeline: StoredTimeline, clip: StoredClip, ripple?: Ripple): StoredTimeline {
  return rearranged(timeline, findClip(timeline, clip.id).track, { removed: clip.id, added: [clip], ripple });
}

/** The ripple that keeps the clips after this one where they were against its end, if one is asked for. */
export function following(
  { clip, next }: Found,
  by: number,
  { ripple, all_tracks }: { ripple: boolean; all_tracks: boolean },
): Ripple | undefined {
  if (!ripple && !all_tracks) return undefined;
  return { from: Math.min(endOf(clip), next?.start ?? Infinity), by, allTracks: all_tracks };
}

/** Sorts a track's clips, and gives each transition the length of its overlap. Any other overlap is refused. */
export function inOrder(clips: readonly StoredClip[], track: number, rate: Rate): StoredClip[] {
  return clips
    .toSorted((a, b) => a.start - b.start)
    .map((clip, index, sorted) => {
      checkBounds(clip, rate);
      const previous = sorted[index - 1];
      const shared = endOf(previous) - clip.start;
      if (!previous || shared <= 0) return clip.transition ? { ...clip, transition: undefined } : clip;
      if (!clip.transition) throw clash(previous, clip, track, rate);
      if (shared >= Math.min(previous.frames, clip.frames)) throw transitionTooLong(previous, clip, rate);
      return shared === clip.transition.frames
        ? clip
        : { ...clip, transition: { ...clip.transition, frames: shared } };
    });
}

export function transitionTooLong(previous: StoredClip, clip: StoredClip, rate: Rate): Failure {
  const limit = shownSeconds(Math.min(previous.frames, clip.frames), rate);
  const message = `The transition from ${previous.id} to ${clip.id} must be shorter than both, and one would last ${limit} s. Shorten or remove it.`;
  return new Failure("transition_too_long", message, { limit, detail: { clips: [previous.id, clip.id] } });
}

function checkBounds({ id, start, frames, soundLead = 0, soundLag = 0 }: StoredClip, rate: Rate): void {
  if (Math.min(frames, frames + soundLead + soundLag) < 1) {
    const subject = frames < 1 ? id : `The sound of ${id}`;
    throw new Failure("degenerate_duration", `${subject} would be shorter than one frame. Keep more of it.`);
  }
  if (start >= 0 && start + frames <= toFrames(LIMITS.seconds, rate)) return;
  const span = `${shownSeconds(start, rate)} to ${shownSeconds(start + frames, rate)} s`;
  const message = `${id} would run from ${span}, and a timeline runs from 0 to at most ${LIMITS.seconds} s. Move it first.`;
  throw new Failure("time_out_of_range", message, { value: shownSeconds(start, rate) });
}

function clash(first: StoredClip, second: StoredClip, track: number, rate: Rate): Failure {
  const start = shownSeconds(second.start, rate);
  const end = shownSeconds(Math.min(endOf(first), endOf(second)), rate);
  const message = `${first.id} and ${second.id} would overlap on track ${track} from ${start} to ${end} s. Choose another time or track, or make room with ripple.`;
  return new Failure("clip_overlap", message, {
    detail: { track, clips: [first.id, second.id], start, end },
  });
}

function movedCaptions(
  { captions, canvas: { rate } }: StoredTimeline,
  { from, by }: Ripple,
): StoredTimeline["captions"] {
  const seconds = toSeconds(by, rate);
  return captions.map((caption) =>
    toFrames(caption.start, rate) < from
      ? caption
      : { ...caption, start: Math.max(0, caption.start + seconds), end: caption.end + seconds },
  );
}
