import type { Problem } from "../core/problem.ts";
import type { Programme } from "../edit/programme.ts";
import type { CutList } from "./cut.ts";
import { cutListOf } from "./cut-list.ts";
import { writeEdl } from "./edl.ts";
import { commonLosses, type Loss, warningsOf } from "./losses.ts";
import { writeOtio } from "./otio.ts";
import { srtText, vttText } from "./subtitle-files.ts";
import { type Subtitle, subtitlesOf } from "./subtitles.ts";

export interface Interchange {
  text: string;
  /** Whatever the format cannot carry. */
  warnings: Problem[];
}

/** Each is also its file's suffix. */
export const INTERCHANGE_FORMATS = ["otio", "fcpxml", "xml", "edl", "srt", "vtt"] as const;
export type InterchangeFormat = (typeof INTERCHANGE_FORMATS)[number];

type Writer = (programme: Programme, name: string, language?: string) => Promise<Interchange>;

const WRITERS: Record<InterchangeFormat, Writer> = {
  otio: (programme, name) => writeCuts(programme, name, writeOtio),
  fcpxml: async (programme, name) => writeCuts(programme, name, (await import("./fcpxml.ts")).writeFcpxml),
  xml: async (programme, name) => writeCuts(programme, name, (await import("./premiere.ts")).writePremiere),
  edl: (programme, name) => writeCuts(programme, name, writeEdl),
  srt: (programme, _, language) => writeSubtitles(programme, language, srtText),
  vtt: (programme, _, language) => writeSubtitles(programme, language, vttText),
};

/**
 * An edit as a file for another editor, pointing at the original media, or its subtitles. The file calls it `name`.
 * `language` chooses a stored translation of what is said.
 */
export function writeInterchange(
  format: InterchangeFormat,
  programme: Programme,
  name: string,
  language?: string,
): Promise<Interchange> {
  return WRITERS[format](programme, name, language);
}

async function writeCuts(
  programme: Programme,
  name: string,
  write: (list: CutList) => { text: string; losses: Loss[] },
): Promise<Interchange> {
  const list = await cutListOf(programme, name);
  const { text, losses } = write(list);
  return { text, warnings: warningsOf([...commonLosses(programme.edit, list), ...losses]) };
}

async function writeSubtitles(
  programme: Programme,
  language: string | undefined,
  write: (subtitles: Subtitle[]) => string,
): Promise<Interchange> {
  const { subtitles, warnings } = await subtitlesOf(programme, language);
  return { text: write(subtitles), warnings };
}
