import { rescaled } from "../../compose/pads.ts";
import { replacePicture } from "../../compose/paint.ts";
import type { Strip } from "../../compose/strip.ts";
import { type Box, toPixels } from "../../core/geometry.ts";
import { lengthOf, type Range } from "../../core/time.ts";
import { cropTo } from "../../media/filter.ts";
import { defineEffect } from "../definition.ts";
import { middle, WHOLE } from "./shared/boxes.ts";
import { filmed, sizeToRead } from "./shared/camera.ts";
import { frameCount, zoomFactor } from "./shared/fields.ts";

export const punchIn = defineEffect({
  name: "punch_in",
  summary: "Snaps closer to the middle, holds, and may ease back at the end.",
  fields: {
    zoom_factor: zoomFactor.describe("The magnification that is held."),
    attack_frames: frameCount.default(3).describe("Frames to get there. 0 is a cut."),
    release_frames: frameCount.default(0).describe("Frames to return, at the window's end. 0 stays close."),
  },
  example: { zoom_factor: 1.5, release_frames: 5 },
  follows: "start",
  apply(strip, window, { zoom_factor, attack_frames, release_frames }) {
    const { width: across, height: down } = strip.size;
    // There is nothing closer than one colour sample.
    if (Math.min(across, down) < 2) return strip;
    const from = window.from + Math.min(attack_frames, lengthOf(window));
    const hold = { from, to: Math.max(from, window.to - release_frames) };
    // On whole pixels, the hold is a plain crop, which is sharper and far faster than a warp.
    const { x, y, width, height } = toPixels(middle(1 / zoom_factor), strip.size);
    const tight = { x: x / across, y: y / down, width: width / across, height: height / down };
    const eased = (before: Strip, part: Range, start: Box, end: Box, acceleration: number): Strip =>
      filmed(before, part, { start, end, leaves: part.from, arrives: part.to - 1, acceleration });
    const entered = eased(strip, { from: window.from, to: hold.from }, WHOLE, tight, -1);
    return eased(held(entered, hold, tight), { from: hold.to, to: window.to }, tight, WHOLE, 1);
  },
});

function held(strip: Strip, window: Range, box: Box): Strip {
  return replacePicture(strip, window, async (graph, range, size) => {
    const reading = sizeToRead(strip.size, box, size);
    const kept = toPixels(box, reading);
    return rescaled(
      graph,
      graph.chain(await strip.picture(graph, range, reading), cropTo(kept)),
      { ...strip, size: kept },
      size,
    );
  });
}
