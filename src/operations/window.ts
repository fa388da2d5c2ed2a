import { z } from "zod";
import type { Strip } from "../compose/strip.ts";
import { clamp } from "../core/numbers.ts";
import { Failure } from "../core/problem.ts";
import { type Range, shownSeconds, toFrames } from "../core/time.ts";
import type { Context } from "./context.ts";
import { seconds } from "./fields.ts";

export const windowField = z
  .strictObject({ start: seconds.optional(), stop: seconds.optional() })
  .optional()
  .describe("Seconds on the clip as earlier operations left it. Default: all of it.");

/** A window's frames, or undefined if it has none. */
export function resolveWindow(
  strip: Strip,
  window: z.output<typeof windowField>,
  context: Context,
): Range | undefined {
  if (!window) return { from: 0, to: strip.frames };
  const limit = shownSeconds(strip.frames, strip.rate);
  const { start = 0, stop = Infinity } = window;
  if (stop < start) {
    throw new Failure(
      "window_order",
      `window.stop (${stop}) is before window.start (${start}). Swap or correct them.`,
      {
        field: "window.stop",
        value: stop,
        limit: start,
      },
    );
  }
  const frameAt = (field: string, old: number): number => {
    if (old < 0)
      context.repair("window_negative", `${field} (${old}) is negative. Use 0 or more.`, {
        field,
        old,
        new: 0,
        limit: 0,
      });
    // A clip is cut to whole frames, so it may be a frame shorter than its plan says.
    if (toFrames(old, strip.rate) > strip.frames + 1) {
      const message = `${field} (${old}) is past the end: the clip lasts ${limit} s here. Use at most that.`;
      context.repair("effect_window_exceeds_duration", message, { field, old, new: limit, limit });
    }
    return clamp(toFrames(old, strip.rate), 0, strip.frames);
  };
  const from = frameAt("window.start", start);
  const to = window.stop === undefined ? strip.frames : frameAt("window.stop", stop);
  if (from < to) return { from, to };
  context.warn("empty_window", `The window holds no frame of the ${limit} s clip, so this has no effect.`, {
    field: "window",
  });
  return undefined;
}
