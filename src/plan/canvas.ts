import { type Strip, secondsOf } from "../compose/strip.ts";
import { areaOf, evenSize, type Size } from "../core/geometry.ts";
import { groupBy } from "../core/memo.ts";
import { sum } from "../core/numbers.ts";
import { fpsOf, type Range, type Rate, toFrames, toSeconds } from "../core/time.ts";
import { isStill, NOMINAL_RATE } from "../media/source.ts";
import { sizeForPhoto } from "../timeline/canvas.ts";
import type { Material } from "../timeline/timeline.ts";

export interface Played {
  material: Material;
  strip: Strip;
}

/** The largest picture in the orientation that fills most of the time. Photos count only where no video does. */
export function usualSize(clips: readonly Played[]): Size {
  const visible = clips.filter(({ material }) => material.source.picture);
  const main = longest(visible.length > 0 ? visible : clips, ({ size }) =>
    Math.sign(size.width - size.height),
  );
  const videos = main.filter(({ material }) => !isStill(material.source));
  const sizes = (videos.length > 0 ? videos : main).map(({ strip }) => strip.size);
  const largest = sizes.reduce((best, size) => (areaOf(size) > areaOf(best) ? size : best));
  return videos.length > 0 ? evenSize(largest) : sizeForPhoto(largest);
}

/** The frame rate that fills most of the time. */
export function usualRate(clips: readonly Played[]): Rate {
  return longest(clips, ({ rate }) => fpsOf(rate))[0]?.strip.rate ?? NOMINAL_RATE;
}

export function hasOwnRate({ source }: Material): boolean {
  return source.picture !== null && !isStill(source);
}

/** A photo or a sound on a canvas's own grid, so that what moves over it moves on every frame. */
export function atRate(material: Material, rate: Rate): Material {
  if (hasOwnRate(material)) return material;
  const { source, range, removed } = material;
  const regrid = (frame: number): number => toFrames(toSeconds(frame, source.rate), rate);
  const moved = ({ from, to }: Range): Range => ({
    from: regrid(from),
    to: Math.max(regrid(to), regrid(from) + 1),
  });
  const frames = Math.max(1, regrid(source.frames));
  return {
    ...material,
    source: { ...source, rate, frames },
    range: moved(range),
    removed: removed.map(moved),
  };
}

/** Of the groups of clips that are alike by `trait`, the one that lasts longest. */
function longest(clips: readonly Played[], trait: (strip: Strip) => number): Played[] {
  const groups = groupBy(clips, ({ strip }) => trait(strip));
  const seconds = (group: Played[]): number => sum(group.map(({ strip }) => secondsOf(strip)));
  return [...groups.values()].reduce(
    (best, group) => (seconds(group) > seconds(best) + 1e-9 ? group : best),
    [],
  );
}
