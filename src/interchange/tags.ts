import { z } from "zod";
import { LIMITS } from "../core/limits.ts";
import { Failure } from "../core/problem.ts";
import { openImage } from "../media/image-file.ts";
import { filePath } from "../operations/fields.ts";
import type { MediaPool } from "../project/media-pool.ts";

const text = z.string().max(LIMITS.textLength);

/** These have a place in every format that has tags. All but `cover` are FFmpeg's names. */
export const tagsSchema = z
  .strictObject({
    title: text,
    artist: text,
    album: text,
    date: text,
    track: text,
    genre: text,
    comment: text,
    copyright: text,
    cover: filePath,
  })
  .partial();

export type Tags = z.output<typeof tagsSchema>;

/** The largest that podcast directories take. */
const COVER_SIDE = 3000;

export function textTags({ cover: _, ...tags }: Tags = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(tags).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

/** Any picture as a JPEG that players show: upright, in sRGB, and without a camera's location. */
export async function readCover(typed: string, media: MediaPool): Promise<Buffer> {
  const { path } = await media.open(typed);
  const image = await openImage(path);
  const unreadable = (): never => {
    const message = `${path} cannot be read as a picture. Name a JPEG or a PNG for the cover.`;
    throw new Failure("source_unreadable", message, { field: "tags.cover", value: path });
  };
  return (await (image ?? unreadable()).decode())
    .resize(COVER_SIDE, COVER_SIDE, { fit: "inside", withoutEnlargement: true })
    .flatten({ background: "white" })
    .jpeg({ quality: 90 })
    .toBuffer()
    .catch(unreadable);
}
