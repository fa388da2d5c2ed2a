import { z } from "zod";
import { retime } from "../../compose/retime.ts";
import { secondsOf } from "../../compose/strip.ts";
import { clamp } from "../../core/numbers.ts";
import { shownSeconds, toFrames } from "../../core/time.ts";
import { timeMap } from "../../core/time-map.ts";
import { defineTransform } from "../definition.ts";
import { duration, seconds } from "../fields.ts";

export const freezeFrame = defineTransform({
  name: "freeze_frame",
  summary: "Holds one frame, in silence.",
  fields: {
    timestamp: seconds.describe("The frame's time on the clip."),
    duration: duration.default(2).describe("Seconds to hold it."),
    position: z
      .enum(["after", "before", "replace"])
      .default("after")
      .describe("Insert the hold after or before the frame, or overwrite what follows."),
  },
  example: { timestamp: 1, duration: 1.5 },
  changes: "time",
  instants: ["timestamp"],
  apply(strip, { timestamp, duration, position }, context) {
    const frame = clamp(toFrames(timestamp, strip.rate), 0, strip.frames - 1);
    if (timestamp < 0 || timestamp >= secondsOf(strip)) {
      const limit = shownSeconds(strip.frames, strip.rate);
      const message = `timestamp (${timestamp}) is outside the clip. Use 0 or more, and less than ${limit}.`;
      const change = { field: "timestamp", old: timestamp, new: shownSeconds(frame, strip.rate), limit };
      context.repair("op_timestamp_out_of_range", message, change);
    }
    const held = toFrames(duration, strip.rate);
    const pause = position === "after" ? frame + 1 : frame;
    const resume = position === "replace" ? frame + held : pause;
    const map = timeMap([
      { frames: pause, at: 0, speed: 1 },
      { frames: held, at: frame, speed: 0 },
      { frames: strip.frames - resume, at: resume, speed: 1 },
    ]);
    return retime(strip, map);
  },
});
