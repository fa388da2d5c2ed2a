import { readFile, stat } from "node:fs/promises";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { parseSync, RE_TIMESTAMP } from "subtitle";
import { LIMITS } from "../../core/limits.ts";
import { Failure, messageOf } from "../../core/problem.ts";
import type { Interval } from "../../core/time.ts";

/** A cue as a file has it, with its markup. */
export interface FileCue extends Interval {
  text: string;
}

/** The start of a line that is meant to hold a cue's times, however badly. */
const TIMING = /^\s*\d+:\d+.*-\s*>\s*\d/;

/** The cues of an SRT or WebVTT file, in order of their starts. */
export async function readCues(path: string): Promise<FileCue[]> {
  const refuse = (cause: string): Failure =>
    new Failure("subtitles_unreadable", `${path} ${cause}`, { field: "subtitles", value: path });
  const bytes = await bytesOf(path).catch((error: unknown) => {
    throw refuse(`cannot be read (${messageOf(error)}). Give the path of an SRT or WebVTT file.`);
  });
  const lines = legacyHookDecode(bytes)
    .split(/\r*\n|\r/)
    .map((line) => (TIMING.test(line) ? tidyTiming(line) : line));

  const garbled = lines.findIndex((line) => line.includes("\ufffd") || line.includes("\0"));
  if (garbled >= 0) throw refuse(`is not UTF-8 text on line ${garbled + 1}. Save it as UTF-8.`);
  // The parser would take such a line for words of the cue before.
  const broken = lines.findIndex((line) => TIMING.test(line) && !RE_TIMESTAMP.test(line));
  if (broken >= 0)
    throw refuse(
      `has times that cannot be read on line ${broken + 1}. Write them as 00:01:02,500 --> 00:01:04,000.`,
    );
  const first = lines.findIndex((line) => RE_TIMESTAMP.test(line));
  if (first < 0) throw refuse("holds no cue. Give an SRT or WebVTT file.");
  const body = lines.slice(first).join("\n");
  const isWebVtt = /^\s*WEBVTT/i.test(lines.slice(0, first).join("\n"));
  return parseSync(isWebVtt ? withoutNotesAndIds(body) : body)
    .flatMap(({ type, data }) =>
      type === "cue"
        ? { start: data.start / 1000, end: data.end / 1000, text: withoutTimings(data.text) }
        : [],
    )
    .sort((a, b) => a.start - b.start);
}

async function bytesOf(path: string): Promise<Buffer> {
  const file = await stat(path);
  if (!file.isFile()) throw new Error("it is not a file");
  if (file.size > LIMITS.subtitleBytes) throw new Error(`it is over ${LIMITS.subtitleBytes / 1e6} MB`);
  return readFile(path);
}

/** A timing line as people type it, with the spaces and the milliseconds that the parser needs. */
function tidyTiming(line: string): string {
  return line
    .trim()
    .replace(/\s*-+\s*>\s*/, " --> ")
    .replace(/\s+/g, " ")
    .replace(/(?<=^| )(?:\d+:)?\d+:\d+(?= |$)/g, "$&.000");
}

/** The parser leaves the times of an empty cue's successor in its text. */
function withoutTimings(text: string): string {
  return text
    .split("\n")
    .filter((line) => !RE_TIMESTAMP.test(line))
    .join("\n");
}

/** The parser knows only numbers as cue identifiers, and no blocks between the cues. */
function withoutNotesAndIds(text: string): string {
  return text
    .replace(/\n\n+(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*/g, "")
    .replace(/\n\n.+(?=\n\d.* --> )/g, (id) => (id.includes(" --> ") ? id : "\n"));
}
