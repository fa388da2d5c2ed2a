import { SAMPLE_RATE } from "../../core/time.ts";
import type { Chapter } from "../metadata.ts";
import { read, withFile } from "../mp4.ts";
import { defineSoundCodec } from "./sound-codec.ts";

export const wav = defineSoundCodec({
  format: "wav",
  demuxer: "wav",
  holdsCover: false,
  // Past 4 GB, the file becomes an RF64.
  encoding: (quality) => [
    "-c:a",
    quality === "high" ? "pcm_s24le" : "pcm_s16le",
    "-rf64",
    "auto",
    "-f",
    "wav",
  ],
  finish: (path, { chapters }) => appendCuePoints(path, chapters),
});

/** Sound editors show labelled cue points as markers. FFmpeg reads them as chapters, but does not write them. */
async function appendCuePoints(path: string, chapters: readonly Chapter[]): Promise<void> {
  if (chapters.length === 0) return;
  const points = chapters.flatMap(({ start }, index) => {
    const sample = Math.round(start * SAMPLE_RATE);
    return [words(index + 1, sample), Buffer.from("data"), words(0, 0, sample)];
  });
  const labels = chapters.map(({ title }, index) =>
    chunk("labl", words(index + 1), Buffer.from(`${title}\0`)),
  );
  const added = [
    chunk("cue ", words(chapters.length), ...points),
    chunk("LIST", Buffer.from("adtl"), ...labels),
  ];
  await withFile(path, "r+", async (file) => {
    const { size } = await file.stat();
    const { bytesWritten } = await file.writev(added, size);
    // The header states the size of all that follows its first 8 bytes. An RF64 has it later, in 64 bits.
    const rest = size + bytesWritten - 8;
    const header = await read(file, { from: 0, to: 28 });
    if (header.toString("latin1", 0, 4) === "RF64") header.writeBigUInt64LE(BigInt(rest), 20);
    else header.writeUInt32LE(rest, 4);
    await file.writev([header], 0);
  });
}

/** A RIFF chunk, padded to an even length. */
function chunk(type: string, ...parts: readonly Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  return Buffer.concat([Buffer.from(type), words(content.length), content, Buffer.alloc(content.length % 2)]);
}

/** Little-endian 32-bit integers. */
function words(...values: readonly number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer);
}
