import { type Media, type Source, unreadable } from "./source.ts";
import { guard, type Stamped } from "./unchanged.ts";

/** A file that has been probed, which is all that reading it takes. */
export type Opened = Media & Stamped;

/** In a stream without an index, a track may first show itself later than FFmpeg usually looks. */
const LOOK_FURTHER = ["-probesize", "50M", "-analyzeduration", "20M"];

/** Input options under which a path is one local file: never a protocol, an option or a pattern. */
export function localInput(path: string, demuxers: string): string[] {
  const options = ["-protocol_whitelist", "file", "-format_whitelist", demuxers];
  return [...(demuxers.includes("mpeg") ? LOOK_FURTHER : []), ...options, "-i", `file:${path}`];
}

/** A whole file on one clock. */
export function wholeInput(file: Pick<Source, "path" | "container" | "recordings">): string[] {
  const { path, container, recordings } = file;
  if (recordings.length === 0) return localInput(path, container);
  // The list has no way to quote one, and whatever followed it would be read as a directive.
  if (/[\r\n]/.test(path)) throw unreadable(path, "has a line break in its name. Rename it.");
  const entries = recordings.map(({ firstByte, endByte, seconds }) => {
    const part = `subfile,,start,${firstByte},end,${endByte},,:file:${path}`;
    return `file '${part.replaceAll("'", "'\\''")}'\nduration ${seconds.toFixed(6)}\n`;
  });
  const list = `data:text/plain;base64,${Buffer.from(entries.join("")).toString("base64")}`;
  const allowed = ["-protocol_whitelist", "data,subfile,file", "-format_whitelist", `concat,${container}`];
  return [...allowed, "-f", "concat", "-safe", "0", "-i", list];
}

/** Opens a source at or before `seconds`. Its timestamps are the container's, given `-copyts`. */
export function inputNear(source: Opened, seconds: number): string[] {
  const seek = ["-noaccurate_seek", "-seek_timestamp", "1", "-ss", (source.zero + seconds).toFixed(6)];
  return [...guard(source), ...(seconds > 0 ? seek : []), ...wholeInput(source)];
}
