import { z } from "zod";
import { fit } from "../../compose/fit.ts";
import { concatenated } from "../../compose/pads.ts";
import { reshape } from "../../compose/paint.ts";
import { evenSize, type Size, sameSize } from "../../core/geometry.ts";
import { fpsOf } from "../../core/time.ts";
import { type Filter, filter, table } from "../../media/filter.ts";
import type { Pad } from "../../media/graph.ts";
import { defineTransform } from "../definition.ts";
import { fraction, proportion, ratio } from "../fields.ts";
import { type Direction, planCamera } from "./face-plan.ts";
import type { Axis, FramedTake } from "./framing.ts";

interface Run {
  from: number;
  to: number;
  takes: FramedTake[];
}

export const faceCrop = defineTransform({
  name: "face_crop",
  summary:
    "Keeps the largest box of an aspect and follows a face with it. The box rests while the face stays near, and jumps at a cut.",
  fields: {
    target_aspect: ratio.default([9, 16]).describe("Width to height."),
    face_selection: z
      .enum(["largest", "centered", "left", "right", "index"])
      .default("largest")
      .describe(
        "Follow the largest face, the one nearest the middle, the person on the left or right, or the one at face_index.",
      ),
    face_index: z
      .int()
      .min(0)
      .default(0)
      .describe("Counts from 0, largest first. With too few faces: the largest."),
    padding: proportion
      .min(0)
      .default(0.3)
      .describe("Room kept on each side of the face, as a fraction of its size."),
    vertical_offset: proportion
      .min(-1)
      .max(1)
      .default(-0.1)
      .describe(
        "For the offset rule: how far below the face the box is centred, as a fraction of the height.",
      ),
    framing_rule: z
      .enum(["offset", "center", "headroom", "thirds", "dynamic"])
      .default("offset")
      .describe(
        "Where the face sits: by vertical_offset, in the middle, by headroom, on the upper third, or (dynamic) on the upper third with room to move into.",
      ),
    headroom: proportion
      .min(-1)
      .max(1)
      .default(0.15)
      .describe("For the headroom rule: extra room above the face, as a fraction of the height."),
    smoothing: fraction
      .default(0.8)
      .describe("0 sticks to the face; 1 rests the longest and moves the most gently."),
    max_speed: proportion
      .positive()
      .optional()
      .describe("The fastest pan, as a fraction of the frame per frame."),
    fallback: z
      .enum(["last_position", "center", "full_frame"])
      .default("last_position")
      .describe(
        "With no face in view: stay put (until it has been gone for up to half a minute), keep the middle, or show the whole frame between bars.",
      ),
    detection_interval: z
      .int()
      .min(1)
      .default(3)
      .describe("Frames from one search for faces to the next, where they move."),
  },
  example: { target_aspect: [9, 16] },
  changes: "size",
  apply(strip, values, context) {
    const frame = strip.size;
    const crop = largestBox(frame, values.target_aspect);
    if (sameSize(crop, frame)) return strip;
    const fps = fpsOf(strip.rate);
    const holds = values.fallback === "last_position";
    const drops = {
      offset: values.vertical_offset * frame.height,
      center: 0,
      headroom: -values.headroom * frame.height,
      thirds: crop.height / 6,
      dynamic: crop.height / 6,
    };
    const direction: Direction = {
      interval: values.detection_interval,
      casting: { selection: values.face_selection, index: values.face_index, waits: holds, fps },
      framing: {
        frame,
        crop,
        fps,
        holds,
        drop: drops[values.framing_rule],
        leads: values.framing_rule === "dynamic",
        padding: values.padding,
        smoothing: values.smoothing,
        maxSpeed: values.max_speed ?? Infinity,
      },
    };
    const showsAll = (take: FramedTake): boolean => values.fallback === "full_frame" && !take.face;
    return reshape(strip, crop, async (graph, range) => {
      const pads: Pad[] = [];
      for (const run of runsOf(await planCamera(strip, range, direction, context), showsAll)) {
        pads.push(
          run.takes.some(showsAll)
            ? await fit(strip, crop, "contain").picture(graph, run, crop)
            : graph.chain(await strip.picture(graph, run, frame), movingCrop(crop, run.takes)),
        );
      }
      return concatenated(graph, pads, strip.rate);
    });
  },
});

function largestBox(frame: Size, [across = 1, down = 1]: readonly number[]): Size {
  return evenSize({
    width: Math.min(frame.width, (frame.height * across) / down),
    height: Math.min(frame.height, (frame.width * down) / across),
  });
}

/** Joins neighbouring takes that are of one kind. */
function runsOf(takes: readonly FramedTake[], kindOf: (take: FramedTake) => boolean): Run[] {
  const runs: Run[] = [];
  for (const take of takes) {
    const run = runs.at(-1);
    if (run?.takes[0] && kindOf(run.takes[0]) === kindOf(take)) {
      run.takes.push(take);
      run.to = take.to;
    } else {
      runs.push({ from: take.from, to: take.to, takes: [take] });
    }
  }
  return runs;
}

function movingCrop({ width, height }: Size, takes: readonly FramedTake[]): Filter {
  const path = (axis: Axis): string =>
    table(
      takes.flatMap((take) => take[axis].map(Math.round)),
      "n",
    );
  return filter("crop", { w: width, h: height, x: path("x"), y: path("y"), exact: 1 });
}
