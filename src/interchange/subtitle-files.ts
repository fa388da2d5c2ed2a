import type { Subtitle } from "./subtitles.ts";

const WORD_JOINER = "\u2060";

/** SubRip has no escapes, so an invisible character breaks up whatever a player would take for markup. */
export function srtText(subtitles: readonly Subtitle[]): string {
  const plain = (line: string): string => line.replace(/<(?=[/a-z])|\{(?=\\)|--(?=>)/gi, `$&${WORD_JOINER}`);
  return blocksOf(subtitles, ",", plain)
    .map((block, index) => `${index + 1}\n${block}`)
    .join("");
}

export function vttText(subtitles: readonly Subtitle[]): string {
  const plain = (line: string): string =>
    line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return `WEBVTT\n\n${blocksOf(subtitles, ".", plain).join("")}`;
}

function blocksOf(
  subtitles: readonly Subtitle[],
  decimalMark: string,
  plain: (line: string) => string,
): string[] {
  const stamp = (seconds: number): string =>
    new Date(Math.round(seconds * 1000)).toISOString().slice(11, 23).replace(".", decimalMark);
  return subtitles.flatMap(({ start, end, lines }) => {
    // An empty line would end the cue.
    const text = lines
      .filter((line) => line.trim())
      .map(plain)
      .join("\n");
    return text ? `${stamp(start)} --> ${stamp(end)}\n${text}\n\n` : [];
  });
}
