import { type Size, toPixels } from "../core/geometry.ts";
import { LIMITS } from "../core/limits.ts";
import {
  fpsOf,
  lengthOf,
  type Range,
  type Rate,
  sameRate,
  shift,
  toFrames,
  toSeconds,
} from "../core/time.ts";
import { positionIn } from "../core/time-map.ts";
import { fit, flatten, padded } from "./fit.ts";
import { type ClipStrip, withLevel, withOpacity } from "./levels.ts";
import type { Canvas, Placement } from "./placement.ts";
import { posed } from "./pose.ts";
import { retime } from "./retime.ts";
import { type Passage, type Strip, secondsOf } from "./strip.ts";

/**
 * A clip's length in frames of the canvas, and the position in its strip on which the first of them falls.
 * `origin` is where the clip starts in its source, in seconds. The canvas's frames are counted from the
 * source's zero, so that two clips which meet in the source also meet exactly on the canvas.
 */
export function gridFit(origin: number, strip: Strip, rate: Rate): { frames: number; phase: number } {
  if (sameRate(strip.rate, rate)) return { frames: strip.frames, phase: 0 };
  const first = toFrames(origin, rate);
  return {
    frames: Math.max(1, toFrames(origin + secondsOf(strip), rate) - first),
    phase: (toSeconds(first, rate) - origin) * fpsOf(strip.rate),
  };
}

/** A clip's strip at its own size and rate. */
export interface Played {
  readonly strip: Strip;
  /** Where it starts in its source, in seconds. */
  readonly origin: number;
  readonly hasPicture: boolean;
}

/** A clip's strip at the canvas's size and rate. Above the lowest track, what it does not cover is clear. */
export function place(clip: Placement, played: Played, canvas: Canvas, isLowest: boolean): ClipStrip {
  const { frames, soundLead = 0, soundLag = 0 } = clip;
  const shown = partOf(clip, played, canvas.rate, { from: 0, to: frames });
  const heard = (): Passage[] =>
    partOf(clip, { ...played, strip: withSoundHandles(played.strip) }, canvas.rate, {
      from: -soundLead,
      to: frames + soundLag,
    })
      .heard()
      .map((passage) => ({ ...passage, ...shift(passage, -soundLead) }));
  const strip = withLevel(soundLead || soundLag ? { ...shown, heard } : shown, clip);
  if (!played.hasPicture && !played.strip.isDrawn)
    return { ...framed(strip, { fit: clip.fit }, canvas.size, isLowest), isUnseen: true };
  return withOpacity(framed(strip, clip, canvas.size, isLowest), clip, isLowest);
}

/** Frames `range` of a clip, counted from its start, at the canvas's rate. */
function partOf({ offset = 0 }: Placement, { strip, origin }: Played, rate: Rate, range: Range): Strip {
  const { phase } = gridFit(origin, strip, rate);
  const speed = fpsOf(strip.rate) / fpsOf(rate);
  const at = phase + (offset + range.from) * speed;
  if (at === 0 && sameRate(rate, strip.rate) && lengthOf(range) === strip.frames) return strip;
  return retime(strip, [{ from: 0, to: lengthOf(range), at, speed }], { rate });
}

/** Extends a strip's passages beyond its ends, where a J or L cut plays its sound, for subtitles and ducking. */
function withSoundHandles(strip: Strip): Strip {
  const reach = toFrames(LIMITS.seconds, strip.rate);
  const widened = (passage: Passage): Passage => {
    const from = passage.from > 0 ? passage.from : -reach;
    const to = passage.to < strip.frames ? passage.to : reach;
    return { ...passage, from, to, at: positionIn(passage, from) };
  };
  return { ...strip, heard: () => strip.heard().map(widened) };
}

function framed(
  strip: Strip,
  { region, fit: mode, curves = {} }: Pick<Placement, "region" | "fit" | "curves">,
  size: Size,
  isLowest: boolean,
): Strip {
  const box = region && toPixels(region, size);
  const isPosed = Boolean(curves.x ?? curves.y ?? curves.scale);
  const clearBars = !isLowest;
  const onCanvas = isPosed
    ? posed(strip, curves, { home: box ?? { x: 0, y: 0, ...size }, canvas: size, mode, clearBars })
    : box
      ? padded(fit(strip, box, mode, clearBars), size, clearBars, box)
      : fit(strip, size, mode, clearBars);
  return isLowest ? flatten(onCanvas) : onCanvas;
}
