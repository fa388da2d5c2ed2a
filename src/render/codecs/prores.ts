import { defineCodec } from "./codec.ts";
import { joinedAs, LOSSLESS_SOUND } from "./shared.ts";

/** LT, 422 and 422 HQ. */
const PROFILES = { draft: "1", standard: "2", high: "3" };

const FORMAT = ["-vendor", "apl0", "-pix_fmt", "yuv422p10le"];

export const prores = defineCodec({
  name: "prores",
  containers: ["mov"],
  defaultFor: ["mov"],
  hasSound: true,
  takesBitrate: false,
  copies: false,
  encoding: ({ quality, container }) => ({
    video: () => ["-c:v", "prores_aw", "-profile:v", PROFILES[quality], ...FORMAT],
    audio: LOSSLESS_SOUND,
    join: joinedAs(container, "-c:a", "pcm_s24le"),
    intraOnly: true,
  }),
});
