import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Strip } from "../compose/strip.ts";
import { sameSize, sizeText } from "../core/geometry.ts";
import { Failure } from "../core/problem.ts";
import { toSeconds } from "../core/time.ts";
import { chainText, filter } from "../media/filter.ts";
import { localInput } from "../media/inputs.ts";
import { probe } from "../media/probe.ts";
import { runFfmpeg } from "../media/run.ts";
import { BT709_TAGS, clockOf, type Encoding, MOST_REORDERED_FRAMES, NO_METADATA } from "./encoding.ts";
import type { Piece, Rendering } from "./piece.ts";

/** Writes the pieces and the soundtrack as one file, and proves that it is the programme. */
export async function joinPieces(
  { strip, folder }: Rendering,
  pieces: readonly Piece[],
  soundtrack: string | undefined,
  encoding: Encoding,
  { path, signal }: { path: string; signal: AbortSignal },
): Promise<void> {
  const microseconds = (frame: number): number => Math.round(toSeconds(frame, strip.rate) * 1e6);
  const entries = pieces.map(
    (piece) =>
      `file ${basename(piece.path)}\nduration ${microseconds(piece.to) - microseconds(piece.from)}us\n`,
  );
  await writeFile(join(folder, "pieces"), `ffconcat version 1.0\n${entries.join("")}`);
  const { timescale, ticksPerFrame: ticks } = clockOf(strip.rate);
  // Pieces reorder frames by different depths, so decoding times are dealt out afresh.
  const restamp = filter("setts", {
    pts: `round(PTS/${ticks})*${ticks}`,
    dts: `(N-${encoding.intraOnly ? 0 : MOST_REORDERED_FRAMES})*${ticks}`,
    duration: ticks,
  });
  const args = [
    ...["-copyts", "-f", "concat", "-auto_convert", "0", ...localInput("pieces", "concat,mov")],
    ...(soundtrack ? [...localInput(soundtrack, "mov"), "-map", "0:v", "-map", "1:a"] : []),
    ...["-bsf:v", chainText([restamp]), "-video_track_timescale", String(timescale), ...BT709_TAGS],
    ...[...NO_METADATA, ...encoding.join, `file:${path}`],
  ];
  // The list's entries are resolved as URLs, which a "#" in the folder's name would break.
  await runFfmpeg(args, { signal, cwd: folder });
  await verify(path, strip, soundtrack !== undefined, signal);
}

async function verify(path: string, strip: Strip, hasSound: boolean, signal: AbortSignal): Promise<void> {
  const { picture, sound, frames } = await probe(path, signal);
  if (
    picture?.steady &&
    sameSize(picture.size, strip.size) &&
    frames === strip.frames &&
    Boolean(sound) === hasSound
  )
    return;
  const found = picture ? `${frames} frames of ${sizeText(picture.size)}` : "no picture";
  throw new Failure(
    "render_failed",
    `The render came out wrong and was discarded: it has ${found}, for ${strip.frames} frames of ${sizeText(strip.size)}.`,
    { detail: { steady: picture?.steady, sound: Boolean(sound) } },
  );
}
