import { LIMITS } from "../core/limits.ts";
import { Failure } from "../core/problem.ts";
import type { Rate } from "../core/time.ts";
import { shownSeconds, toFrames } from "../core/time.ts";
import type { Draft } from "./draft.ts";
import type { Clip, TrackId } from "./edit.ts";
import { endOf } from "./edit.ts";

/** A fault in how clips lie, with the ids of those that it concerns. */
export interface Misplacement {
  clips: string[];
  failure: Failure;
}

/**
 * Gives each transition the length of its clips' overlap, and drops one whose clips have parted. Returns the first
 * fault: any other overlap, or a clip outside the timeline.
 */
export function settleOverlaps(draft: Draft): Misplacement | undefined {
  const { rate } = draft;
  for (const track of [...draft.trackNumbers, "music" as const]) {
    const clips = draft.clipsOn(track);
    for (const [index, clip] of clips.entries()) {
      if (clip.start < 0 || endOf(clip) > toFrames(LIMITS.seconds, rate))
        return { clips: [clip.id], failure: outside(clip, rate) };
      const previous = clips[index - 1];
      const shared = endOf(previous) - clip.start;
      if (!previous || shared <= 0) {
        draft.dropTransition(clip.id);
      } else if (!clip.transition) {
        return { clips: [previous.id, clip.id], failure: clash(previous, clip, track, rate) };
      } else if (shared >= Math.min(previous.frames, clip.frames)) {
        return { clips: [previous.id, clip.id], failure: transitionTooLong(previous, clip, rate) };
      } else if (shared !== clip.transition.frames) {
        draft.put({ ...clip, transition: { ...clip.transition, frames: shared } });
      }
    }
  }
  return undefined;
}

/** The frames of the transition from one clip into the next, as they now lie. */
export function transitionFrames(previous: Clip | undefined, clip: Clip | undefined): number {
  return clip?.transition ? Math.max(0, endOf(previous) - clip.start) : 0;
}

export function transitionTooLong(previous: Clip, clip: Clip, rate: Rate): Failure {
  const limit = shownSeconds(Math.min(previous.frames, clip.frames), rate);
  const message = `The transition from ${previous.id} to ${clip.id} must be shorter than both, and one would last ${limit} s. Shorten or remove it.`;
  return new Failure("transition_too_long", message, { limit, detail: { clips: [previous.id, clip.id] } });
}

function outside(clip: Clip, rate: Rate): Failure {
  const [start, end] = [shownSeconds(clip.start, rate), shownSeconds(endOf(clip), rate)];
  const message = `${clip.id} would run from ${start} to ${end} s, and a timeline runs from 0 to at most ${LIMITS.seconds} s. Move it.`;
  return new Failure("time_out_of_range", message, { value: start });
}

function clash(first: Clip, second: Clip, track: TrackId, rate: Rate): Failure {
  const start = shownSeconds(second.start, rate);
  const end = shownSeconds(Math.min(endOf(first), endOf(second)), rate);
  const message = `${first.id} and ${second.id} would overlap on track ${track} from ${start} to ${end} s. Choose another time or track, or make room with ripple.`;
  return new Failure("clip_overlap", message, {
    detail: { track, clips: [first.id, second.id], start, end },
  });
}
