import { SAMPLE_RATE } from "../../core/time.ts";
import { fromZero } from "../metadata.ts";
import { AAC_ENCODER } from "./shared.ts";
import { defineSoundCodec } from "./sound-codec.ts";

/** The file's length is stated in this unit, which is otherwise a millisecond. */
const IN_SAMPLES = ["-movie_timescale", String(SAMPLE_RATE)];

export const m4a = defineSoundCodec({
  format: "m4a",
  demuxer: "mov",
  bitrates: { draft: 128e3, standard: 192e3, high: 256e3, least: 32e3, most: 512e3 },
  holdsCover: true,
  encoding: () => [...AAC_ENCODER, ...IN_SAMPLES, "-movflags", "+faststart", "-f", "ipod"],
  metadata: ({ tags, chapters }) => ({ tags, chapters: fromZero(chapters) }),
});
