import type { CutList } from "./cut.ts";
import { cutListOf } from "./cut-list.ts";
import type { Edit, Written } from "./edit.ts";
import { writeEdl } from "./edl.ts";
import { commonLosses, type Loss, warningsOf } from "./losses.ts";
import { writeOtio } from "./otio.ts";
import { srtText, vttText } from "./subtitle-files.ts";
import { type Subtitle, subtitlesOf } from "./subtitles.ts";

/** Each is also its file's suffix. */
export const INTERCHANGE_FORMATS = ["otio", "fcpxml", "xml", "edl", "srt", "vtt"] as const;
export type InterchangeFormat = (typeof INTERCHANGE_FORMATS)[number];

const WRITERS: Record<InterchangeFormat, (edit: Edit) => Promise<Written>> = {
  otio: (edit) => writeCuts(edit, writeOtio),
  fcpxml: async (edit) => writeCuts(edit, (await import("./fcpxml.ts")).writeFcpxml),
  xml: async (edit) => writeCuts(edit, (await import("./premiere.ts")).writePremiere),
  edl: (edit) => writeCuts(edit, writeEdl),
  srt: (edit) => writeSubtitles(edit, srtText),
  vtt: (edit) => writeSubtitles(edit, vttText),
};

/** An edit as a file for another editor, pointing at the original media, or its subtitles. */
export function writeInterchange(format: InterchangeFormat, edit: Edit): Promise<Written> {
  return WRITERS[format](edit);
}

async function writeCuts(
  edit: Edit,
  write: (list: CutList) => { text: string; losses: Loss[] },
): Promise<Written> {
  const list = await cutListOf(edit);
  const { text, losses } = write(list);
  return { text, warnings: warningsOf([...commonLosses(edit.timeline, list), ...losses]) };
}

async function writeSubtitles(edit: Edit, write: (subtitles: Subtitle[]) => string): Promise<Written> {
  const { subtitles, warnings } = await subtitlesOf(edit);
  return { text: write(subtitles), warnings };
}
