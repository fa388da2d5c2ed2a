import { firstIndex } from "../core/numbers.ts";
import type { Word } from "../core/speech.ts";
import type { Interval } from "../core/time.ts";

// A translation is a list of lines. Like a correction, each is an interval and a text, and names no word index.

/** Another transcript of the sound has slightly other times, so lines that overlap by less than this are neighbours. */
const SLACK_SECONDS = 0.2;

/** Earlier lines and later ones, in order. A line replaces those that it overlaps. An empty one only removes them. */
export function withLines(earlier: readonly Word[], later: readonly Word[]): Word[] {
  const lines = [...earlier];
  for (const line of later) {
    const from = firstIndex(lines, (old) => old.end > line.start + slackOf(line, old));
    const to = firstIndex(lines, (old) => old.start >= line.end - slackOf(line, old));
    lines.splice(from, to - from, ...(line.text ? [line] : []));
  }
  return lines;
}

function slackOf(a: Interval, b: Interval): number {
  return Math.min(SLACK_SECONDS, (a.end - a.start) / 2, (b.end - b.start) / 2);
}
