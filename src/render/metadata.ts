import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Interval } from "../core/time.ts";
import { localInput } from "../media/inputs.ts";
import { NO_METADATA } from "./encoding.ts";

export interface Chapter extends Interval {
  readonly title: string;
}

/** What a file says about itself. */
export interface Metadata {
  /** By FFmpeg's names, which each muxer translates. */
  readonly tags: Readonly<Record<string, string>>;
  /** In order, each ending where the next starts. */
  readonly chapters: readonly Chapter[];
}

export const NO_TAGS_OR_CHAPTERS: Metadata = { tags: {}, chapters: [] };

/** A first chapter that starts within this many seconds, as one on the first word does, is meant for the start. */
const AT_THE_START = 1;

/** The same chapters, for MP4 and YouTube, in which the first must start at zero. */
export function fromZero(chapters: readonly Chapter[]): readonly Chapter[] {
  const [first, ...rest] = chapters;
  if (!first) return chapters;
  if (first.start <= AT_THE_START) return [{ ...first, start: 0 }, ...rest];
  return [{ title: "Start", start: 0, end: first.start }, ...chapters];
}

/**
 * FFmpeg's arguments that give an output this metadata and no other. `input` must be the run's `index`th.
 * It is a file in `folder`, as a command line has no room for many chapters.
 */
export async function metadataArguments(
  { tags, chapters }: Metadata,
  folder: string,
  index: number,
): Promise<{ input: string[]; output: string[] }> {
  const lines = [
    ...Object.entries(tags).map(([name, text]) => `${name}=${escaped(text)}`),
    ...chapters.flatMap(({ title, start, end }) => [
      "[CHAPTER]",
      "TIMEBASE=1/1000",
      `START=${Math.round(start * 1000)}`,
      `END=${Math.round(end * 1000)}`,
      `title=${escaped(title)}`,
    ]),
  ];
  if (lines.length === 0) return { input: [], output: NO_METADATA };
  const path = join(folder, "metadata");
  await writeFile(path, `;FFMETADATA1\n${lines.join("\n")}\n`);
  return {
    input: localInput(path, "ffmetadata"),
    output: ["-map_metadata", `${index}`, "-map_metadata:s", "-1", "-map_chapters", `${index}`],
  };
}

/** FFmpeg reads on past a line that ends in a backslash, even an escaped one. A zero byte after it ends the text. */
function escaped(text: string): string {
  const plain = text.replaceAll("\0", "").replace(/[=;#\\\r\n]/g, "\\$&");
  return plain.endsWith("\\") ? `${plain}\0` : plain;
}
