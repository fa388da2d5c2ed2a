import { isSpeakerId } from "../core/speakers.ts";
import type { Subtitle } from "./subtitles.ts";

const WORD_JOINER = "\u2060";

/** SubRip has no escapes, so an invisible character breaks up whatever a player would take for markup. */
export function srtText(subtitles: readonly Subtitle[]): string {
  const plain = (line: string): string => line.replace(/<(?=[/a-z])|\{(?=\\)|--(?=>)/gi, `$&${WORD_JOINER}`);
  // It has no field for the speaker either, so a name is written out where the speaker changes.
  const speakers = new Set(subtitles.flatMap(({ speaker }) => speaker ?? []));
  const label = (speaker: string, previous: string | undefined): string =>
    speakers.size > 1 && speaker !== previous && !isSpeakerId(speaker) ? `${plain(speaker)}: ` : "";
  return blocksOf(subtitles, ",", plain, label)
    .map((block, index) => `${index + 1}\n${block}`)
    .join("");
}

export function vttText(subtitles: readonly Subtitle[]): string {
  const plain = (line: string): string =>
    line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return `WEBVTT\n\n${blocksOf(subtitles, ".", plain, (speaker) => `<v ${plain(speaker)}>`).join("")}`;
}

function blocksOf(
  subtitles: readonly Subtitle[],
  decimalMark: string,
  plain: (line: string) => string,
  label: (speaker: string, previous: string | undefined) => string,
): string[] {
  const stamp = (seconds: number): string =>
    new Date(Math.round(seconds * 1000)).toISOString().slice(11, 23).replace(".", decimalMark);
  return subtitles.flatMap(({ start, end, lines, speaker }, index) => {
    // An empty line would end the cue.
    const text = lines
      .filter((line) => line.trim())
      .map(plain)
      .join("\n");
    const lead = speaker ? label(speaker, subtitles[index - 1]?.speaker) : "";
    return text ? `${stamp(start)} --> ${stamp(end)}\n${lead}${text}\n\n` : [];
  });
}
