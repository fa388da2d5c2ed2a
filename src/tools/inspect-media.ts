import { z } from "zod";
import { findBeats } from "../analysis/beats/index.ts";
import { roundTo } from "../core/numbers.ts";
import type { Problem } from "../core/problem.ts";
import { Failure } from "../core/problem.ts";
import { shownFps } from "../core/time.ts";
import { isStill } from "../media/source.ts";
import { filePath } from "../operations/fields.ts";
import type { Asset } from "../project/assets.ts";
import { fileOf } from "../project/assets.ts";
import { defineTool, type RequestOf } from "./shared/tool.ts";

export interface MediaView extends Pick<Asset, "path" | "kind" | "duration"> {
  /** Null if the file has not been imported. */
  asset_id: string | null;
  container: string;
  codec: string | null;
  /** As displayed. These are null where they do not apply. */
  width: number | null;
  height: number | null;
  fps: number | null;
  captured_at: string | null;
  streams: object[];
  tempo?: number;
  beats?: number[];
  warnings: Problem[];
}

/** The size, codec, duration and streams of an asset or any file; for music, its beats. */
export const inspectMedia = defineTool({
  name: "inspect_media",
  title: "Inspect a file",
  description:
    "The size, codec, duration, rate and streams of an asset or any file; for music, its tempo and beats.",
  group: "projects",
  inProject: true,
  effect: "reads",
  job: {},
  input: {
    asset_id: z.string().optional(),
    path: filePath.optional(),
    beats: z.boolean().optional().describe("Find them in a video too."),
  },
  async run(request, { project, media, runtime, task }): Promise<MediaView> {
    const { asset_id, path } = request;
    const source = await (asset_id !== undefined
      ? media.openAsset(asset_id)
      : path !== undefined && media.openAsItIs(path));
    if (!source) throw new Failure("invalid_arguments", "Give an asset_id or a path.", { field: "asset_id" });
    const { picture, sound } = source;
    const { kind, duration } = fileOf(source);
    const asset = project.assets.assetFor(source);
    const pulse = (request.beats ?? !picture) && (await findBeats(runtime, source, task));
    const seen = picture && {
      type: "video",
      codec: picture.codec,
      pixel_format: picture.pixelFormat,
      colour: picture.colour,
      interlaced: picture.interlaced,
      ...(picture.telecine && { telecine: true }),
      variable_rate: !picture.steady && !isStill(source),
    };
    const heard = source.soundTracks.map(
      ({ stream, codec, channels, sampleRate, language, title, mix }, index) => ({
        type: "audio",
        audio_track: index,
        default: stream === sound?.stream,
        codec,
        channels,
        ...(mix.kind === "personal" && { person_on_each_channel: true }),
        sample_rate: sampleRate,
        language,
        title,
      }),
    );
    return {
      asset_id: asset_id ?? (asset.imported ? asset.id : null),
      path: source.path,
      kind,
      duration,
      container: source.container,
      codec: (picture ?? sound)?.codec ?? null,
      width: picture?.size.width ?? null,
      height: picture?.size.height ?? null,
      fps: kind === "video" ? shownFps(source.rate) : null,
      captured_at: source.capturedAt,
      streams: [...(seen ? [seen] : []), ...heard],
      ...(pulse && { tempo: pulse.tempo, beats: pulse.beats.map((beat) => roundTo(beat, 3)) }),
      warnings: source.notes,
    };
  },
});

export type MediaRequest = RequestOf<typeof inspectMedia>;
