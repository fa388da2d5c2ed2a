import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Range } from "../core/time.ts";
import { type Filter, filter } from "../media/filter.ts";

const LOG = "black.log";

/** Notes where a stream turns black and back, in a file in FFmpeg's working folder. */
export const WATCH_FOR_BLACK: readonly Filter[] = [
  // Frames may bring metadata of their own, such as MPEG-2's timecodes, which would be logged too.
  filter("metadata", { mode: "delete" }),
  filter("blackdetect", { black_min_duration: 0, pixel_black_th: 0.06, picture_black_ratio_th: 0.999 }),
  filter("metadata", { mode: "print", file: LOG }),
];

/** The black frames of a stream of `frames` frames that passed through `WATCH_FOR_BLACK` in `folder`. */
export async function readBlack(folder: string, frames: number): Promise<Range[]> {
  const log = await readFile(join(folder, LOG), "utf8");
  const changes = [...log.matchAll(/^frame:(\d+)/gm)].map((match) => Number(match[1]));
  return changes.flatMap((from, index) =>
    index % 2 === 0 ? { from, to: changes[index + 1] ?? frames } : [],
  );
}
