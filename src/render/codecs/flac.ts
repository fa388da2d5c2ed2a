import { defineSoundCodec } from "./sound-codec.ts";

export const flac = defineSoundCodec({
  format: "flac",
  demuxer: "flac",
  holdsCover: true,
  // The encoder stores 32-bit samples in 24 bits.
  encoding: (quality) => ["-c:a", "flac", "-sample_fmt", quality === "high" ? "s32" : "s16", "-f", "flac"],
  // FLAC's chapters are Vorbis comments, which FFmpeg reads but does not make.
  metadata({ tags, chapters }) {
    const comments = chapters.flatMap(({ title, start }, index) => {
      const name = `CHAPTER${String(index).padStart(3, "0")}`;
      return [
        [name, new Date(Math.round(start * 1000)).toISOString().slice(11, 23)],
        [`${name}NAME`, title],
      ];
    });
    return { tags: { ...tags, ...Object.fromEntries(comments) }, chapters: [] };
  },
});
