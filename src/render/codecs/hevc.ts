import { defineCodec } from "./codec.ts";
import { AAC, joinedAs, rateControl } from "./shared.ts";

const PRESETS = {
  draft: { preset: "ultrafast", crf: 29 },
  standard: { preset: "veryfast", crf: 23 },
  high: { preset: "medium", crf: 19 },
};

const SETTINGS = ["-x265-params", "log-level=error:open-gop=0:info=0"];

export const hevc = defineCodec({
  name: "hevc",
  containers: ["mp4", "mov"],
  defaultFor: [],
  hasSound: true,
  takesBitrate: true,
  copies: false,
  encoding: ({ quality, bitrate, container }) => ({
    video: () => ["-c:v", "libx265", ...rateControl(PRESETS[quality], bitrate), ...SETTINGS],
    audio: AAC,
    // QuickTime refuses the default tag, hev1.
    join: joinedAs(container, "-tag:v", "hvc1"),
  }),
});
