import { buffer } from "node:stream/consumers";
import type { Frames } from "./contents.ts";
import { chainText, filter } from "./filter.ts";
import { readBlocks, tolerateDamage } from "./run.ts";
import type { RecoveryPoint } from "./source.ts";
import type { Stream } from "./streams.ts";

// With intra refresh, H.264 renews its picture a column at a time. Containers mark the start of each sweep as a
// keyframe, but a decoder that starts there shows nothing until the sweep ends (ITU-T H.264, D.2.8).

const SEI_UNIT = 6;
const RECOVERY_POINT_MESSAGE = 6;
/** A sweep is counted in reference frames, and a layered stream has as many others between them. */
const FRAMES_PER_REFERENCE = 2;

/** If the stream uses intra refresh, every packet after the first that is marked as a keyframe. Otherwise none. */
export async function findRecoveryPoints(
  input: readonly string[],
  stream: Stream,
  { stored }: Frames,
  signal: AbortSignal,
): Promise<RecoveryPoint[]> {
  const keys = stored.filter(({ key }) => key).length;
  if (stream.codec_name !== "h264" || keys < 2 || keys === stored.length) return [];
  const sweep = await longestSweep(input, stream, signal);
  if (sweep === 0) return [];
  let latest = -Infinity;
  const withoutBFrames = stored.filter(({ time }) => {
    latest = Math.max(latest, time);
    return time === latest;
  });
  return withoutBFrames
    .flatMap(({ key, time }, index) => {
      const wholeAt = withoutBFrames[index + FRAMES_PER_REFERENCE * sweep + 1]?.time ?? Infinity;
      return key ? { time, wholeAt } : [];
    })
    .slice(1);
}

/** The largest `recovery_frame_cnt` among the keyframes. It is 0 for the I-frame that starts an open GOP. */
async function longestSweep(input: readonly string[], stream: Stream, signal: AbortSignal): Promise<number> {
  const messagesOnly = chainText([
    filter("noise", { amount: 0, drop: "not(key)" }),
    filter("filter_units", { pass_types: SEI_UNIT }),
  ]);
  const copy = ["-map", `0:${stream.index}`, "-c", "copy", "-bsf", messagesOnly, "-f", "h264"];
  const blocks = readBlocks(["-discard", "nokey", ...input, ...copy], 2 ** 16, { signal });
  const bytes = await buffer(blocks).catch(tolerateDamage);
  return (bytes?.toString("latin1") ?? "")
    .split("\0\0\x01")
    .map((unit) => sweepIn(Buffer.from(unit.replaceAll("\0\0\x03", "\0\0"), "latin1")))
    .reduce((longest, sweep) => Math.max(longest, sweep), 0);
}

/** An SEI unit is a list of messages, each with a type and a size, in which a byte of 255 means "and more". */
function sweepIn(unit: Buffer): number {
  let at = 1;
  const next = (): number => {
    let total = 0;
    while (unit[at] === 255) total += unit[at++] ?? 0;
    return total + (unit[at++] ?? 0);
  };
  while (((unit[0] ?? 0) & 31) === SEI_UNIT && at < unit.length) {
    const [type, size] = [next(), next()];
    if (type === RECOVERY_POINT_MESSAGE) {
      // The count comes first, as an Exp-Golomb number.
      const bits = Buffer.concat([unit.subarray(at, at + size)], 4).readUInt32BE();
      return (bits >>> (31 - 2 * Math.clz32(bits))) - 1;
    }
    at += size;
  }
  return 0;
}
