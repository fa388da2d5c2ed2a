import { runLines } from "./run.ts";

/** A packet of any stream, with its times in seconds. One of the two may be NaN. */
export interface Packet {
  stream: number;
  isVideo: boolean;
  shownAt: number;
  decodedAt: number;
  duration: number;
  bytes: number;
  /** Its offset in the file, or NaN. */
  position: number;
  key: boolean;
  /** An edit list hides it, though a decoder may need it. */
  hidden: boolean;
}

/** Hands over every packet of an input that has a time. Returns whether the file ends before it should. */
export async function readPackets(
  input: readonly string[],
  signal: AbortSignal,
  onPacket: (packet: Packet) => void,
): Promise<boolean> {
  const entries = "packet=codec_type,stream_index,pts_time,dts_time,duration_time,size,pos,flags";
  const args = ["-show_entries", entries, "-of", "csv=p=0", ...input];
  const log = await runLines("ffprobe", args, { signal }, (line) => {
    const [type, stream, pts, dts, duration, bytes, position, flags] = line.split(",");
    if (flags === undefined || (pts === "N/A" && dts === "N/A")) return;
    onPacket({
      stream: Number(stream),
      isVideo: type === "video",
      shownAt: Number(pts),
      decodedAt: Number(dts),
      duration: Number(duration) || 0,
      bytes: Number(bytes),
      position: Number(position),
      key: flags.includes("K"),
      hidden: flags.includes("D"),
    });
  });
  return /partial file|ended prematurely/.test(log);
}

// Each of a packet's times stands in for the other where that is missing.

export function decodingTime({ shownAt, decodedAt }: Packet): number {
  return Number.isNaN(decodedAt) ? shownAt : decodedAt;
}

export function showingTime({ shownAt, decodedAt }: Packet): number {
  return Number.isNaN(shownAt) ? decodedAt : shownAt;
}
