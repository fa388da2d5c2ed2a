import { movedCurves } from "../compose/curves.ts";
import type { Fade } from "../compose/placement.ts";
import { evenSize, type Size, within } from "../core/geometry.ts";
import { fpsOf, type Rate, sameRate } from "../core/time.ts";
import { isStill, type Source } from "../media/source.ts";
import type { StoredClip, StoredTimeline } from "./stored.ts";
import { endOf, inOrder } from "./tracks.ts";

/** A camera's photos are far larger than any screen. */
export function sizeForPhoto(photo: Size): Size {
  return evenSize(within(photo, 3840));
}

/** The first video decides whatever of the canvas has not been set. Until then, the first photo gives its size. */
export function withCanvasFor(timeline: StoredTimeline, source: Source): StoredTimeline {
  const { undecided, canvas } = timeline;
  const size = source.picture?.size;
  if (!size) return timeline;
  if (!isStill(source)) {
    return withCanvas(timeline, {
      size: undecided.size ? evenSize(size) : undefined,
      rate: undecided.rate ? source.rate : undefined,
    });
  }
  if (undecided.size !== true) return timeline;
  const sized = { ...canvas, size: sizeForPhoto(size) };
  return { ...timeline, canvas: sized, undecided: { ...undecided, size: "from_photo" } };
}

/** Sets the canvas's size or rate. Every edit keeps its time, to the nearest new frame. */
export function withCanvas(
  timeline: StoredTimeline,
  { size, rate }: { size?: Size | undefined; rate?: Rate | undefined },
): StoredTimeline {
  const { canvas, undecided, output } = timeline;
  const ratio = fpsOf(rate ?? canvas.rate) / fpsOf(canvas.rate);
  const tracks =
    !rate || sameRate(rate, canvas.rate)
      ? timeline.tracks
      : timeline.tracks.map((track, index) => {
          const clips = track.clips.map((clip) => regridded(clip, ratio));
          return { ...track, clips: inOrder(clips, index + 1, rate) };
        });
  return {
    ...timeline,
    tracks,
    canvas: { size: size ?? canvas.size, rate: rate ?? canvas.rate },
    undecided: { size: !size && undecided.size, rate: !rate && undecided.rate },
    // What a loaded plan asked for gives way.
    output: {
      ...output,
      ...(size && { width: undefined, height: undefined }),
      ...(rate && { rate: undefined }),
    },
  };
}

function regridded(clip: StoredClip, ratio: number): StoredClip {
  const move = (frame: number): number => Math.round(frame * ratio);
  const faded = (fade: Fade | undefined): Fade | undefined =>
    fade && { ...fade, frames: Math.max(1, move(fade.frames)), beyond: fade.beyond && move(fade.beyond) };
  const { start, offset, soundLead, soundLag } = clip;
  return {
    ...clip,
    start: move(start),
    frames: move(endOf(clip)) - move(start),
    offset: offset && move(offset),
    soundLead: soundLead && move(soundLead),
    soundLag: soundLag && move(soundLag),
    fadeIn: faded(clip.fadeIn),
    fadeOut: faded(clip.fadeOut),
    curves: movedCurves(clip.curves, move),
  };
}
