import { findBeats } from "../../analysis/beats/index.ts";
import { roundTo } from "../../core/numbers.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import { type Task, unwatched } from "../../core/task.ts";
import { shownFps } from "../../core/time.ts";
import { isStill } from "../../media/source.ts";
import { type Asset, fileOf } from "../../project/assets.ts";
import type { Session } from "../session.ts";
import { assetNamed, openAsItIs, openAsset } from "./assets.ts";

export interface MediaRequest {
  asset_id?: string | undefined;
  path?: string | undefined;
  /** Default: only for a file with no picture. */
  beats?: boolean | undefined;
}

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

/** What an asset, or any file, holds. */
export async function inspectMedia(
  session: Session,
  request: MediaRequest,
  task: Task = unwatched(),
): Promise<MediaView> {
  const { asset_id, path } = request;
  const library = session.library(task);
  const source = await (asset_id !== undefined
    ? openAsset(library, assetNamed(library, asset_id))
    : path !== undefined && openAsItIs(library, path));
  if (!source) throw new Failure("invalid_arguments", "Give an asset_id or a path.", { field: "asset_id" });
  const { picture, sound } = source;
  const { kind, duration } = fileOf(source);
  const { assets } = library.shelves.project;
  const pulse = (request.beats ?? !picture) && (await findBeats(session.runtime, source, task));
  const seen = picture && {
    type: "video",
    codec: picture.codec,
    pixel_format: picture.pixelFormat,
    colour: picture.colour,
    interlaced: picture.interlaced,
    variable_rate: !picture.steady && !isStill(source),
  };
  const heard = source.soundTracks.map(({ stream, codec, channels, sampleRate, language, title }, index) => ({
    type: "audio",
    audio_track: index,
    default: stream === sound?.stream,
    codec,
    channels,
    sample_rate: sampleRate,
    language,
    title,
  }));
  return {
    asset_id: asset_id ?? assets.get(assets.assetFor(source).id)?.id ?? null,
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
}
