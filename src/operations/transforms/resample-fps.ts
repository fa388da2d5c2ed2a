import { conform } from "../../compose/retime.ts";
import { secondsOf } from "../../compose/strip.ts";
import { rateFromFps, toFrames } from "../../core/time.ts";
import { defineTransform } from "../definition.ts";
import { fps } from "../fields.ts";

export const resampleFps = defineTransform({
  name: "resample_fps",
  summary: "Changes the frame rate by dropping or repeating frames.",
  fields: { fps: fps.describe("Frames per second.") },
  example: { fps: 24 },
  changes: "rate",
  apply(strip, values) {
    const rate = rateFromFps(values.fps);
    return conform(strip, rate, Math.max(1, toFrames(secondsOf(strip), rate)));
  },
});
