import { z } from "zod";
import { LIMITS } from "../core/limits.ts";
import { COLOUR } from "../core/values/colour.ts";
import { ofKind } from "../core/values/kind.ts";
import {
  FACTOR,
  FRACTION,
  HEIGHT,
  LOUDNESS,
  PIXELS,
  RATE,
  SPEED,
  TIME,
  VOLUME,
} from "../core/values/numbers.ts";
import { ANCHOR, BOX, POINT, POSITION, RATIO } from "../core/values/places.ts";

// The fields that operations, plans, commands and tools share. Each has a kind, by which `readInput` reads it.

/** Negative times pass, so that they can be reported under their own codes and repaired. */
export const seconds = ofKind(TIME, z.number());
export const duration = seconds.positive().max(LIMITS.seconds);
export const time = seconds.min(0).max(LIMITS.seconds);
export const signedTime = seconds.min(-LIMITS.seconds).max(LIMITS.seconds);

/** A fraction of something, with no bounds of its own. */
export const proportion = ofKind(FRACTION, z.number());
export const fraction = proportion.min(0).max(1);
/** A multiplier, with no bounds of its own. */
export const factor = ofKind(FACTOR, z.number());
export const speed = ofKind(SPEED, z.number().min(LIMITS.minSpeed).max(LIMITS.maxSpeed));
export const fps = ofKind(RATE, z.number().min(LIMITS.minFps).max(LIMITS.maxFps));

export const volume = ofKind(VOLUME, z.number().min(0).max(100));
export const loudness = ofKind(LOUDNESS, z.number().min(-40).max(-5));

/** A whole number of pixels, with no bounds of its own. */
export const pixelCount = ofKind(PIXELS, z.int());
export const pixels = pixelCount.positive().max(LIMITS.side);
/** A picture's height, which may also be typed as "1080p". */
export const pictureHeight = ofKind(HEIGHT, pixels);
export const ratio = ofKind(RATIO, z.array(z.number().positive()).length(2));

export const filePath = ofKind({ isPath: true }, z.string().min(1));

export const colour = ofKind(COLOUR, z.array(z.int().min(0).max(255)).min(3).max(4));

export const box = ofKind(
  BOX,
  z.strictObject({ x: fraction, y: fraction, width: fraction.positive(), height: fraction.positive() }),
);

export const point = ofKind(POINT, z.array(fraction).length(2));
/** A point that may lie outside the frame. */
export const position = ofKind(POSITION, z.array(proportion.min(-20).max(20)).length(2));

export const anchor = ofKind(
  ANCHOR,
  z.enum([
    "center",
    "top_left",
    "top_center",
    "top_right",
    "center_left",
    "center_right",
    "bottom_left",
    "bottom_center",
    "bottom_right",
  ]),
);

/** The point of a box that an anchor names, as fractions of its size. */
export function anchorPoint(name: z.output<typeof anchor>): { x: number; y: number } {
  return {
    x: name.endsWith("left") ? 0 : name.endsWith("right") ? 1 : 0.5,
    y: name.startsWith("top") ? 0 : name.startsWith("bottom") ? 1 : 0.5,
  };
}
