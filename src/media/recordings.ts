import { LIMITS } from "../core/limits.ts";
import { localInput } from "./inputs.ts";
import { decodingTime, readPackets, showingTime } from "./packets.ts";
import { type Recording, unreadable } from "./source.ts";

/** As in FFmpeg, a longer leap forward in every track is a new clock, not a pause. */
const LEAP_SECONDS = 10;
const SETBACK_SECONDS = 0.2;
/** Anything shorter is a stray timestamp. */
const SHORTEST_SECONDS = 0.2;

/** One stretch of a file on one clock, as far as it has been read. */
interface Run {
  firstByte: number;
  start: number;
  end: number;
  /** The latest decoding time of each stream. */
  reached: Map<number, number>;
}

/**
 * MPEG streams may be joined end to end, as DVDs, camcorders and `cat` do, and the clock then jumps.
 * Returns the recordings that such a file holds, or none if it has one clock.
 */
export async function findRecordings(
  path: string,
  container: string,
  streams: readonly number[],
  signal: AbortSignal,
): Promise<Recording[]> {
  if (container !== "mpegts" && container !== "mpeg") return [];
  const packets: { stream: number; position: number; time: number; start: number; end: number }[] = [];
  await readPackets(localInput(path, container), signal, (packet) => {
    const { stream, position, duration } = packet;
    if (!streams.includes(stream)) return;
    const [time, start] = [decodingTime(packet), showingTime(packet)];
    // A packet without a position came in one piece with the one before it.
    const before = Number.isNaN(position) && packets.findLast((other) => other.stream === stream);
    if (before) before.end = Math.max(before.end, start + duration);
    else packets.push({ stream, position: position || 0, time, start, end: start + duration });
  });

  const runs: Run[] = [];
  // A demuxer gives out a packet only when its stream's next one begins, so they do not come in order.
  for (const { stream, position, time, start, end } of packets.sort((a, b) => a.position - b.position)) {
    let run = runs.at(-1);
    const earliest = (run?.reached.get(stream) ?? (run?.start ?? 0) - LEAP_SECONDS) - SETBACK_SECONDS;
    if (!run || time < earliest || time > run.end + LEAP_SECONDS) {
      run = { firstByte: run ? position : 0, start, end, reached: new Map() };
      runs.push(run);
    }
    run.reached.set(stream, time);
    run.start = Math.min(run.start, start);
    run.end = Math.max(run.end, end);
  }
  if (runs.length < 2) return [];
  const recordings = runs
    .map(({ firstByte, start, end }, index) => ({
      firstByte,
      endByte: runs[index + 1]?.firstByte ?? 0,
      seconds: end - start,
    }))
    .filter(({ seconds }) => seconds >= SHORTEST_SECONDS);
  if (recordings.length <= LIMITS.clockJumps + 1) return recordings;
  throw unreadable(path, `has over ${LIMITS.clockJumps} jumps in its clock. Convert it to MP4 first.`);
}
