import { secondsOf } from "../compose/strip.ts";
import { groupBy } from "../core/memo.ts";
import type { Programme } from "../edit/programme.ts";
import { type Chapter, fromZero } from "../render/metadata.ts";

/** A programme's chapters, to paste into its description. */
export interface ChapterList {
  chapters_text?: string;
  /** Why YouTube would not show them. */
  chapters_note?: string;
}

const YOUTUBE = { leastChapters: 3, leastSeconds: 10 };

/** The markers that lie inside a programme, in order. Those at one moment are one chapter. */
export function chaptersOf({ edit, strip }: Programme): Chapter[] {
  const length = secondsOf(strip);
  const markers = edit.markers.filter(({ time }) => time < length).sort((a, b) => a.time - b.time);
  const moments = [...groupBy(markers, ({ time }) => Math.round(time * 1000) / 1000)];
  return moments.map(([start, together], index) => ({
    title: together.map(({ title }) => oneLine(title)).join(" / "),
    start,
    end: moments[index + 1]?.[0] ?? length,
  }));
}

export function listChapters(chapters: readonly Chapter[]): ChapterList {
  const listed = fromZero(chapters);
  if (listed.length === 0) return {};
  const { leastChapters, leastSeconds } = YOUTUBE;
  const short = listed.find(({ start, end }) => Math.floor(end) - Math.floor(start) < leastSeconds);
  const fault =
    listed.length < leastChapters
      ? `this has only ${listed.length}`
      : short && `the one at ${timestamp(short.start)} is shorter`;
  return {
    chapters_text: listed.map(({ start, title }) => `${timestamp(start)} ${title}`).join("\n"),
    ...(fault && {
      chapters_note: `YouTube needs ${leastChapters} chapters or more, each of at least ${leastSeconds} s: ${fault}.`,
    }),
  };
}

/** Such as 00:00, 12:34 or 1:02:03. It is rounded down, so that a jump to it misses no word. */
export function timestamp(seconds: number): string {
  const hours = Math.floor(seconds / 3600);
  return (hours > 0 ? `${hours}:` : "") + new Date(seconds * 1000).toISOString().slice(14, 19);
}

export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ").trim();
}
