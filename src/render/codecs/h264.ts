import { defineCodec } from "./codec.ts";
import { AAC, joinedAs, x264 } from "./shared.ts";

const PRESETS = {
  draft: { preset: "ultrafast", crf: 26 },
  // With its look-ahead turned back on, superfast takes 30% less time than veryfast and loses half a decibel.
  standard: {
    preset: "superfast",
    crf: 22.5,
    tuning: ["mbtree=1", "rc-lookahead=10", "chroma-qp-offset=-3"],
  },
  high: { preset: "medium", crf: 17 },
};

export const h264 = defineCodec({
  name: "h264",
  containers: ["mp4", "mov"],
  defaultFor: ["mp4"],
  hasSound: true,
  takesBitrate: true,
  copies: true,
  encoding: ({ quality, bitrate, container }) => ({
    video: x264(PRESETS[quality], bitrate),
    audio: AAC,
    join: joinedAs(container),
  }),
});
