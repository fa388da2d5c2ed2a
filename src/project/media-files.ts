import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "../core/limits.ts";
import { Failure } from "../core/problem.ts";
import { namesGroup } from "./groups.ts";

const VIDEO_SUFFIX =
  /\.(mp4|m4v|mov|qt|mkv|webm|avi|mts|m2ts|ts|mpe?g|vob|3gp|3g2|wmv|asf|flv|mxf|ogv|dv|gif)$/i;
const PHOTO_SUFFIX = /\.(jpe?g|png|webp|avif|hei[cf]|tiff?|svg)$/i;
const SOUND_SUFFIX = /\.(mp3|m4a|aac|wav|flac|ogg|oga|opus|aiff?|caf|wma|amr)$/i;
/** Cameras nest their files about this deep: PRIVATE/AVCHD/BDMV/STREAM. */
const DEEPEST = 4;

const byName = new Intl.Collator("en", { numeric: true }).compare;

export function isVideoName(path: string): boolean {
  return VIDEO_SUFFIX.test(path);
}

export function isMediaName(path: string): boolean {
  return [VIDEO_SUFFIX, PHOTO_SUFFIX, SOUND_SUFFIX].some((suffix) => suffix.test(path));
}

export async function isFolder(path: string): Promise<boolean> {
  if (namesGroup(path)) return false;
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

/** The videos, photos and sound files in a folder and those below it, in natural order. */
export async function mediaFilesIn(folder: string): Promise<{ path: string; bytes: number }[]> {
  const files: { path: string; bytes: number }[] = [];
  const visit = async (current: string, depth: number): Promise<void> => {
    const entries = await readdir(current, { withFileTypes: true }).catch((error: unknown) => {
      if (depth === 0) throw error;
      return [];
    });
    // Hidden files include the "._" twins that macOS leaves on memory cards.
    for (const entry of entries
      .filter(({ name }) => !name.startsWith("."))
      .sort((a, b) => byName(a.name, b.name))) {
      const path = join(current, entry.name);
      if (entry.isDirectory()) {
        if (depth < DEEPEST) await visit(path, depth + 1);
      } else if (isMediaName(entry.name)) {
        files.push({ path, bytes: (await stat(path).catch(() => undefined))?.size ?? 0 });
      }
      if (files.length > LIMITS.filesPerFolder) {
        const message = `${folder} holds over ${LIMITS.filesPerFolder} media files. Name a smaller folder.`;
        throw new Failure("limit_exceeded", message, { value: folder, limit: LIMITS.filesPerFolder });
      }
    }
  };
  await visit(folder, 0);
  if (files.length > 0) return files;
  throw new Failure("source_unreadable", `${folder} holds no video, photo or sound files.`, {
    value: folder,
  });
}
