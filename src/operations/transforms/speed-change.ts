import { z } from "zod";
import { retime } from "../../compose/retime.ts";
import { Failure } from "../../core/problem.ts";
import { type TimeMap, timeMap } from "../../core/time-map.ts";
import { defineTransform } from "../definition.ts";
import { speed } from "../fields.ts";

/** A ramp is played as this many steps of constant speed, which is too many to see or hear. */
const RAMP_STEPS = 64;

export const speedChange = defineTransform({
  name: "speed_change",
  summary: "Plays faster or slower, at the same pitch.",
  fields: {
    speed: speed.describe("2 is twice as fast."),
    end_speed: speed
      .optional()
      .describe("Ramp to this speed. The clip lasts its length over the mean of the two."),
    interpolate: z.boolean().default(true).describe("Blend frames in slow motion."),
    adjust_audio: z
      .boolean()
      .default(true)
      .describe("Stretch the sound too. If false, it plays on as it was."),
  },
  example: { speed: 2 },
  changes: "time",
  speed: ({ speed, end_speed = speed }) => (speed + end_speed) / 2,
  apply(strip, { speed, end_speed = speed, interpolate, adjust_audio }) {
    const frames = Math.round(strip.frames / ((speed + end_speed) / 2));
    if (frames < 1) {
      const message = `At this speed, the clip's ${strip.frames} frames become less than one. Slow it down.`;
      throw new Failure("degenerate_duration", message, { field: "speed", value: speed });
    }
    const map = ramp(frames, speed, end_speed);
    const unstretched = timeMap([
      { frames: Math.min(frames, strip.frames), at: 0, speed: 1 },
      { frames: frames - strip.frames, at: strip.frames, speed: 0 },
    ]);
    return retime(strip, map, { blend: interpolate, soundMap: adjust_audio ? map : unstretched });
  },
});

function ramp(frames: number, first: number, last: number): TimeMap {
  const positionAt = (frame: number): number => frame * (first + ((last - first) * frame) / (2 * frames));
  const steps = first === last ? 1 : Math.min(frames, RAMP_STEPS);
  return Array.from({ length: steps }, (_, step) => {
    const [from, to] = [Math.round((frames * step) / steps), Math.round((frames * (step + 1)) / steps)];
    return { from, to, at: positionAt(from), speed: first + ((last - first) * (from + to)) / (2 * frames) };
  });
}
