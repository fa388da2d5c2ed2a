import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Task } from "../../core/task.ts";
import { localInput } from "../../media/inputs.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Target } from "../codecs/codec.ts";
import type { SoundCodec } from "../codecs/sound-codec.ts";
import { type Metadata, metadataArguments } from "../metadata.ts";
import type { RenderRequest } from "../render.ts";
import { renderSoundtrack, type SoundReport } from "./soundtrack.ts";

export interface SoundFileRequest extends RenderRequest {
  metadata: Metadata;
  /** A JPEG. */
  cover: Buffer | undefined;
}

/** The comment is what makes it the front cover in ID3 and FLAC. */
const AS_COVER = ["-c:v", "copy", "-disposition:v", "attached_pic", "-metadata:s:v", "comment=Cover (front)"];

/** Renders a strip's sound alone. It is encoded straight into its file, as a copy would lose its exact length. */
export function renderSoundFile(
  runtime: Runtime,
  codec: SoundCodec,
  { quality, bitrate = codec.bitrates?.[quality] }: Omit<Target, "container">,
  { strip, loudness, path, metadata, cover }: SoundFileRequest,
  task: Task,
): Promise<SoundReport> {
  return runtime.cache.withScratch(async (folder) => {
    const coverPath = join(folder, "cover.jpg");
    if (cover) await writeFile(coverPath, cover);
    const described = await metadataArguments(codec.metadata?.(metadata) ?? metadata, folder, cover ? 2 : 1);
    const encoding = [
      ...(cover ? ["-f", "jpeg_pipe", ...localInput(coverPath, "jpeg_pipe")] : []),
      ...described.input,
      ...["-map", "0:a", ...(cover ? ["-map", "1:v", ...AS_COVER] : [])],
      ...described.output,
      ...(bitrate ? ["-b:a", String(bitrate)] : []),
      ...codec.encoding(quality),
    ];
    const file = { path, encoding, demuxer: codec.demuxer };
    const report = await renderSoundtrack({ strip, loudness, folder, file }, task);
    await codec.finish?.(path, metadata);
    return report;
  });
}
