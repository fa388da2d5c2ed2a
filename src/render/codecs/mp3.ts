import { defineSoundCodec } from "./sound-codec.ts";

export const mp3 = defineSoundCodec({
  format: "mp3",
  demuxer: "mp3",
  // The rate is constant, as players seek only roughly in a variable one, and would miss the chapters.
  bitrates: { draft: 96e3, standard: 192e3, high: 320e3, least: 32e3, most: 320e3 },
  holdsCover: true,
  // Some players do not read the default, ID3v2.4.
  encoding: () => ["-c:a", "libmp3lame", "-id3v2_version", "3", "-f", "mp3"],
});
