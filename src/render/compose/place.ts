import { toPixels } from "../../core/geometry.ts";
import { fpsOf, type Rate, sameRate, toFrames, toSeconds } from "../../core/time.ts";
import { silence, withGain } from "../../operations/sound/sound.ts";
import { fit, flatten, padded } from "../../operations/strip/fit.ts";
import { conform } from "../../operations/strip/retime.ts";
import { type Strip, secondsOf } from "../../operations/strip/strip.ts";
import type { Clip, Material, Timeline } from "../../timeline/timeline.ts";

/**
 * How many frames of a canvas a material's strip takes, and how far into the strip the first one falls.
 * The canvas's grid is anchored at the source's zero, so clips that meet in the source meet exactly here.
 */
export function gridFit(
  { source, range }: Material,
  strip: Strip,
  rate: Rate,
): { frames: number; phase: number } {
  if (sameRate(strip.rate, rate)) return { frames: strip.frames, phase: 0 };
  const origin = toSeconds(range.from, source.rate);
  const first = toFrames(origin, rate);
  return {
    frames: Math.max(1, toFrames(origin + secondsOf(strip), rate) - first),
    phase: (toSeconds(first, rate) - origin) * fpsOf(strip.rate),
  };
}

/** A clip's strip at the canvas's size and rate. Above the lowest track, what it does not cover is clear. */
export function place(clip: Clip, played: Strip, canvas: Timeline["canvas"], isLowest: boolean): Strip {
  const timed = conform(played, canvas.rate, clip.frames, gridFit(clip.material, played, canvas.rate).phase);
  const strip = withVolume(timed, clip.volume);
  const box = clip.region && toPixels(clip.region, canvas.size);
  const fitted = fit(strip, box ?? canvas.size, clip.fit, !isLowest);
  const framed = box ? padded(fitted, canvas.size, !isLowest, box) : fitted;
  return isLowest ? flatten(framed) : framed;
}

function withVolume(strip: Strip, volume: number): Strip {
  if (volume === 0) return { ...strip, sound: silence, heard: () => [] };
  return volume === 1 ? strip : { ...strip, sound: withGain(strip.sound, () => volume) };
}
