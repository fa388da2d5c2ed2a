import { copyFile, rename } from "node:fs/promises";
import { join } from "node:path";
import { areaOf } from "../../core/geometry.ts";
import { memo } from "../../core/memo.ts";
import { sum } from "../../core/numbers.ts";
import { Failure } from "../../core/problem.ts";
import { together, unwatched } from "../../core/task.ts";
import { fpsOf, lengthOf, type Range, shift, toSeconds } from "../../core/time.ts";
import { chainText, filter } from "../../media/filter.ts";
import { seekTime } from "../../media/input-chain.ts";
import { CORES, heavy, turns } from "../../media/queues.ts";
import { runFfmpeg } from "../../media/run.ts";
import { inputNear, localInput, pictureOf } from "../../media/source.ts";
import { readBlack, WATCH_FOR_BLACK } from "../black.ts";
import { clockOf } from "../encoding.ts";
import type { Piece, Rendering } from "../piece.ts";
import { type AvcConfig, inspectFrames, readConfig, setId, writeConfig } from "./avc.ts";
import { type Candidate, copyCandidates } from "./candidates.ts";

/** The id of the parameter sets of pieces that are encoded to go between copied ones. Sources use 0 and 1. */
export const OWN_SET_ID = 7;

/** A keyframe with fewer bytes a pixel than this may be black. */
const BLANK_BYTES_PER_PIXEL = 1 / 500;
/** Baseline streams that are not also Main may use tools that High-profile decoders lack. */
const CONSTRAINED_BASELINE = 0x40;

interface Copied extends Piece {
  config: AvcConfig;
}

const inTurn = turns(CORES);

/**
 * Copies whole GOPs out of the sources. One track can give each parameter set id only one meaning, so
 * of sources whose sets differ, those that save the most frames are copied and the others left to encode.
 */
export async function copyPieces(rendering: Rendering, signal: AbortSignal): Promise<Piece[]> {
  const copies = await together(
    signal,
    copyCandidates(rendering.strip).map(
      (candidate) => (signal) => inTurn(signal, () => copy(rendering, candidate, signal)),
    ),
  );
  const families = new Map<string, Copied[]>();
  for (const copied of copies) {
    if (copied) memo(families, JSON.stringify(copied.config), () => []).push(copied);
  }
  const frames = (pieces: Copied[]): number => sum(pieces.map(lengthOf));
  return [...families.values()].sort((a, b) => frames(b) - frames(a))[0] ?? [];
}

/** The candidate as a piece, if it proves safe to copy. */
async function copy(
  rendering: Rendering,
  candidate: Candidate,
  signal: AbortSignal,
): Promise<Copied | undefined> {
  const { from, to } = candidate;
  const path = join(rendering.folder, `${from}-copy.mov`);
  const written = await extract(candidate, path, signal).catch((error: unknown) => {
    if (error instanceof Failure && error.problem.code === "ffmpeg_failed") return 0;
    throw error;
  });
  const config = written === lengthOf(candidate) ? await readConfig(path) : undefined;
  if (!config || [...config.sps, ...config.pps].some((set) => setId(set) === OWN_SET_ID)) return undefined;
  if (
    config.profile === 66
      ? !(config.compatibility & CONSTRAINED_BASELINE)
      : ![77, 100].includes(config.profile)
  )
    return undefined;
  const { standsAlone, smallestKey } = await inspectFrames(path, config);
  if (!standsAlone) return undefined;
  const mayBeBlack = smallestKey < areaOf(rendering.strip.size) * BLANK_BYTES_PER_PIXEL;
  const black = mayBeBlack ? await findBlack(rendering, candidate, path, signal) : [];
  return { from, to, path, origin: "copied", black: black.map((range) => shift(range, from)), config };
}

function extract(candidate: Candidate, path: string, signal: AbortSignal): Promise<number> {
  const { source, offset } = candidate;
  const picture = pictureOf(source);
  const first = candidate.from + offset;
  const frameOf = (stamp: string): string => `round((${stamp}*tb-(${source.zero}))*${fpsOf(source.rate)})`;
  const packets = [
    // A seek may land early.
    filter("noise", { amount: 0, drop: `lt(${frameOf("pts")},${first})` }),
    // Messages for decoders, which can hold a camera's own data, and access unit delimiters.
    filter("filter_units", { remove_types: "6|9" }),
    filter("h264_metadata", {
      colour_primaries: 1,
      transfer_characteristics: 1,
      matrix_coefficients: 1,
      sample_aspect_ratio: "1/1",
    }),
  ];
  return runFfmpeg(
    [
      ...["-copyts", ...inputNear(source, seekTime(source, picture, first)), "-map", `0:${picture.stream}`],
      ...["-c", "copy", "-bsf", chainText(packets), "-frames:v", String(lengthOf(candidate))],
      ...[
        "-output_ts_offset",
        String(-source.zero - toSeconds(first, source.rate)),
        "-map_metadata",
        "-1",
        "-map_chapters",
        "-1",
      ],
      ...[
        "-video_track_timescale",
        String(clockOf(source.rate).timescale),
        "-tag:v",
        "avc1",
        "-f",
        "mov",
        `file:${path}`,
      ],
    ],
    { signal },
  );
}

function findBlack(
  { workshop: { cache } }: Rendering,
  candidate: Candidate,
  path: string,
  signal: AbortSignal,
): Promise<Range[]> {
  const key = ["black", candidate.source.fingerprint, shift(candidate, candidate.offset)];
  const args = [
    "-skip_loop_filter",
    "all",
    ...localInput(path, "mov"),
    "-vf",
    chainText(WATCH_FOR_BLACK),
    "-f",
    "null",
    "-",
  ];
  return cache.remember(key, unwatched(signal), ({ signal }) =>
    cache.withScratch(async (cwd) =>
      readBlack(cwd, await heavy(signal, () => runFfmpeg(args, { signal, cwd }))),
    ),
  );
}

/** Lists every piece's parameter sets in the first piece, from which the output takes its own list. */
export async function shareParameterSets(pieces: readonly Piece[]): Promise<void> {
  const samples = [
    pieces.find(({ origin }) => origin === "copied"),
    pieces.find(({ origin }) => origin !== "copied"),
  ];
  const [copied, encoded] = await Promise.all(samples.map((piece) => piece && readConfig(piece.path)));
  const first = pieces[0]?.path;
  if (!copied || !encoded || !first) return;
  // An encoded piece is a link to the cache's file, which must not change.
  await copyFile(first, `${first}.own`);
  await rename(`${first}.own`, first);
  await writeConfig(first, {
    profile: Math.max(copied.profile, encoded.profile),
    compatibility: copied.compatibility & encoded.compatibility,
    level: Math.max(copied.level, encoded.level),
    sps: [...copied.sps, ...encoded.sps],
    pps: [...copied.pps, ...encoded.pps],
  });
}
