import { movedCurves } from "../compose/curves.ts";
import type { Fade } from "../compose/placement.ts";
import { secondsOf } from "../compose/strip.ts";
import type { Size } from "../core/geometry.ts";
import { areaOf, evenSize, within } from "../core/geometry.ts";
import { groupBy } from "../core/memo.ts";
import { sum } from "../core/numbers.ts";
import type { Rate } from "../core/time.ts";
import { fpsOf, makeRate } from "../core/time.ts";
import { changes } from "../operations/registry.ts";
import type { Composed } from "./composer.ts";
import type { Clip } from "./edit.ts";
import { endOf } from "./edit.ts";
import { paceOf } from "./trim.ts";

/** A camera's photos are far larger than any screen. */
const LARGEST_PHOTO_SIDE = 3840;
/** The rates at which films are made and shown. Below them, movement stutters. */
const LOWEST_USUAL_FPS = 23.9;
const HIGHEST_USUAL_FPS = 60.1;
const STANDARD_FPS = [60, 50, 30, 25, 24];

/**
 * The largest picture in the orientation that fills most of the time. Photos count only where no video does,
 * and sounds and colour cards never. Undefined if nothing counts.
 */
export function sizeFor(clips: readonly Composed[]): Size | undefined {
  const visible = clips.filter(({ hasPicture, source }) => hasPicture && source);
  const main = longest(visible, (clip) => Math.sign(ownSize(clip).width - ownSize(clip).height));
  const videos = main.filter(({ isTimeless }) => !isTimeless);
  const [largest] = (videos.length > 0 ? videos : main).map(ownSize).sort((a, b) => areaOf(b) - areaOf(a));
  return largest && evenSize(videos.length > 0 ? largest : within(largest, LARGEST_PHOTO_SIDE));
}

/** A layout takes the canvas's size, and so asks for that of its cameras. */
function ownSize({ strip, source, fillsCanvas }: Composed): Size {
  return (fillsCanvas ? source?.picture?.size : undefined) ?? strip.size;
}

/**
 * The frame rate that fills most of the time. A rate below the usual ones would spoil the other clips, so it
 * counts only if all are that low, or it was asked for. Undefined if no clip has a rate of its own.
 */
export function rateFor(clips: readonly Composed[]): Rate | undefined {
  const timed = clips.filter((clip) => (clip.hasPicture && !clip.isTimeless) || isResampled(clip));
  const votes = timed.map((clip) => ({ ...clip, wanted: wantedRate(clip, timed.length === 1) }));
  const smooth = votes.filter((clip) => !isLowRate(clip.wanted) || isResampled(clip));
  if (smooth.length > 0) return longest(smooth, ({ wanted }) => fpsOf(wanted))[0]?.wanted;
  return votes.map(({ wanted }) => wanted).sort((a, b) => fpsOf(b) - fpsOf(a))[0];
}

export function isUsualRate(rate: Rate): boolean {
  return !isLowRate(rate) && fpsOf(rate) <= HIGHEST_USUAL_FPS;
}

export function isLowRate(rate: Rate): boolean {
  return fpsOf(rate) < LOWEST_USUAL_FPS;
}

function isResampled({ steps }: Composed): boolean {
  return changes(
    steps.map(({ spec }) => spec),
    "rate",
  );
}

/** Slow motion from a fast camera has only as many frames a second as are left of the camera's. */
function wantedRate(clip: Composed, isAlone: boolean): Rate {
  const { rate } = clip.strip;
  const pace = paceOf({ effects: clip.steps });
  const isFast = fpsOf(rate) > (isAlone ? HIGHEST_USUAL_FPS : 30.1);
  if (pace >= 1 || !isFast || isResampled(clip)) return rate;
  const left = fpsOf(rate) * pace;
  const fps = STANDARD_FPS.find((standard) => standard <= left * 1.01) ?? 30;
  return rate.den === 1001 && fps % 6 === 0 ? makeRate(fps * 1000, 1001) : makeRate(fps);
}

/** Of the groups of clips that are alike by `trait`, the one that lasts longest. */
function longest<T extends Composed>(clips: readonly T[], trait: (clip: T) => number): T[] {
  const seconds = (group: T[]): number => sum(group.map(({ strip }) => secondsOf(strip)));
  return [...groupBy(clips, trait).values()].reduce(
    (best, group) => (seconds(group) > seconds(best) + 1e-9 ? group : best),
    [],
  );
}

/** A clip on a canvas with `ratio` times as many frames a second. It keeps its times, to the nearest frame. */
export function atRate(clip: Clip, ratio: number): Clip {
  const move = (frame: number): number => Math.round(frame * ratio);
  const faded = (fade: Fade | undefined): Fade | undefined =>
    fade && {
      ...fade,
      frames: clip.openEnded ? fade.frames * ratio : Math.max(1, move(fade.frames)),
      beyond: fade.beyond && move(fade.beyond),
    };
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
