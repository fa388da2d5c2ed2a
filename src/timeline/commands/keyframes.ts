import { z } from "zod";
import { movedCurves } from "../../compose/curves.ts";
import type { Curves } from "../../compose/placement.ts";
import { EASINGS, PROPERTIES } from "../../compose/placement.ts";
import { toFrames } from "../../core/time.ts";
import { fraction } from "../../operations/fields.ts";
import { findClip, withClip } from "../tracks.ts";
import { type Command, clipId, defineCommand, signedTime, volume } from "./command.ts";

const MOST_KEYFRAMES = 1000;

const keyframe = z.strictObject({
  time: signedTime.default(0),
  /** It may lie outside the canvas, so that a clip can slide in. */
  position: z.array(z.number().min(-20).max(20)).length(2).optional(),
  scale: z.number().min(0).max(20).optional(),
  opacity: fraction.optional(),
  volume: volume.optional(),
  easing: z.enum(EASINGS).default("linear"),
});

/** Replaces the keyframes of each property that is named. With none at all, it clears every property's. */
export const setKeyframes: Command = defineCommand(
  "set_keyframes",
  { clip_id: clipId, keyframes: z.array(keyframe).max(MOST_KEYFRAMES) },
  (timeline, { clip_id, keyframes }) => {
    const { clip } = findClip(timeline, clip_id);
    const ordered = keyframes
      .toSorted((a, b) => a.time - b.time)
      .map(({ position: [x, y] = [], ...rest }) => ({ ...rest, x, y }));
    const given: Curves = Object.fromEntries(
      PROPERTIES.flatMap((name) => {
        const curve = ordered.flatMap(({ time, easing, [name]: value }) =>
          value === undefined ? [] : { frame: time, value, easing },
        );
        return curve.length > 0 ? [[name, curve]] : [];
      }),
    );
    const onFrames = movedCurves(given, (time) => toFrames(time, timeline.canvas.rate));
    return withClip(timeline, {
      ...clip,
      curves: keyframes.length > 0 ? { ...clip.curves, ...onFrames } : undefined,
    });
  },
);
