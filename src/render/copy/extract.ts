import { rename } from "node:fs/promises";
import { Failure } from "../../core/problem.ts";
import { fpsOf, lengthOf, toFrames } from "../../core/time.ts";
import { readContents } from "../../media/contents.ts";
import { chainText, filter } from "../../media/filter.ts";
import { seekTime } from "../../media/input-chain.ts";
import { inputNear, localInput } from "../../media/inputs.ts";
import { runFfmpeg } from "../../media/run.ts";
import { pictureOf } from "../../media/source.ts";
import { clockOf, MOST_REORDERED_FRAMES, NO_METADATA } from "../encoding.ts";
import type { Candidate } from "./candidates.ts";

/** Writes a candidate's packets to `path`. Returns the frames of the programme that they hold, in order. */
export async function extract(candidate: Candidate, path: string, signal: AbortSignal): Promise<number[]> {
  try {
    await runFfmpeg([...copyArguments(candidate), `file:${path}`], { signal });
    const { times } = (await readContents(localInput(path, "mov"), "mov", 0, signal)).frames;
    return times.map((time) => candidate.from + toFrames(time, candidate.source.rate));
  } catch (error) {
    if (error instanceof Failure && error.problem.code === "ffmpeg_failed") return [];
    throw error;
  }
}

/** Broadcast streams repeat their parameter sets before each keyframe, where `avc1` may not have them. */
export async function dropRepeatedSets(path: string, signal: AbortSignal): Promise<void> {
  const drop = chainText([filter("filter_units", { remove_types: "7|8" })]);
  await runFfmpeg(
    ["-copyts", ...localInput(path, "mov"), "-c", "copy", "-bsf", drop, "-f", "mov", `file:${path}.bare`],
    { signal },
  );
  await rename(`${path}.bare`, path);
}

function copyArguments(candidate: Candidate): string[] {
  const { source, offset } = candidate;
  const picture = pictureOf(source);
  const first = candidate.from + offset;
  const fps = fpsOf(source.rate);
  const frameAt = (seconds: string): string => `(round((${seconds}-(${source.zero}))*${fps})-${first})`;
  const ticks = (frames: string): string => `round(${frames}/${fps}/TB)`;
  const packets = [
    // A seek may land early.
    filter("noise", { amount: 0, drop: `lt(${frameAt("pts*tb")},0)` }),
    filter("setts", {
      pts: ticks(frameAt("PTS*TB")),
      dts: ticks(`(N-${MOST_REORDERED_FRAMES})`),
      duration: ticks("1"),
    }),
    // Messages for decoders, which can hold a camera's own data, and access unit delimiters.
    filter("filter_units", { remove_types: "6|9" }),
    filter("h264_metadata", {
      colour_primaries: 1,
      transfer_characteristics: 1,
      matrix_coefficients: 1,
      sample_aspect_ratio: "1/1",
    }),
  ];
  const { timescale } = clockOf(source.rate);
  return [
    ...["-copyts", ...inputNear(source, seekTime(source, picture, first)), "-map", `0:${picture.stream}`],
    ...["-c", "copy", "-bsf", chainText(packets), "-frames:v", String(lengthOf(candidate))],
    // FFmpeg 5 gives packet filters the wrong time base unless it is told the muxer's beforehand.
    ...["-time_base", `1/${timescale}`, "-video_track_timescale", String(timescale)],
    ...[...NO_METADATA, "-tag:v", "avc1", "-f", "mov"],
  ];
}
