import { decodeHTMLStrict } from "entities";
import { UNSPACED, type Word } from "../../core/speech.ts";
import { inOrder, type Task } from "../../core/task.ts";
import { layOver, splitWords } from "../../core/word-layout.ts";
import type { FileCue } from "./read.ts";

/** A word of a subtitle file. Its times are a guess from those of its cue. */
export interface WrittenWord extends Word {
  /** The position of its cue. */
  cue: number;
}

/** The tags of SRT and WebVTT, word times, and the overrides that come from ASS. Other angle brackets are text. */
const MARKUP =
  /<rt>.*?<\/rt>|<\/?(?:[biuscv]|font|lang|ruby|span|em|strong)(?:[.\s][^>]*)?>|<\d[\d:.]+>|\{\\[^}]*\}/gi;
const LINE_BREAK = /\n|<br\s*\/?>|\\N/i;
/** "[music]", and the signs around lyrics. */
const NOTE = /\[[^\]]*\]|【[^】]*】|[♪♫♬\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]/g;
/** Round brackets are a note when they fill a line or hold capitals only, and otherwise an aside that is said. */
const ROUND_NOTE = /^(?:[(（][^)）]*[)）]|\*[^*]+\*)$|^\([\p{Lu}\s]+\)/u;
/** "- " and ">>" mark a new speaker. A dash before a figure may be a minus. */
const TURN_MARK = /^(?:[-‐–—]+(?!\d)|>>+)\s*|(?<=\s)>>+|(?<=[.?!…] )[-–—] /g;
/** A rolling line comes again at once. One that comes again after this many seconds was said again. */
const ROLLING_GAP_SECONDS = 0.1;

/** The words that are said in some cues, each once. */
export async function writtenWords(cues: readonly FileCue[], task: Task): Promise<WrittenWord[]> {
  const lines = await inOrder(cues, task, ({ text }) => spokenLines(text));
  const repeats = cues.map(({ start }, at) =>
    start - (cues[at - 1]?.end ?? -Infinity) < ROLLING_GAP_SECONDS
      ? sharedLines(lines[at - 1], lines[at])
      : 0,
  );
  // Automatic captions roll: most cues start with the last line of the one before. Elsewhere, a repeat is said.
  const rolled = repeats.filter((count, at) => count > 0 && (lines[at]?.length ?? 0) > count).length;
  const rolls = rolled >= Math.max(1, cues.length / 5);
  const words = await inOrder(cues, task, ({ start, end }, cue) => {
    const isDoubled = start === cues[cue - 1]?.start;
    const texts = splitWords(joined(lines[cue]?.slice(rolls || isDoubled ? repeats[cue] : 0) ?? []));
    const shown = { start, end: Math.max(Math.min(end, cues[cue + 1]?.start ?? end), start + 0.01) };
    return layOver(texts, [shown]).map((word) => ({ ...word, cue }));
  });
  return words.flat();
}

function spokenLines(text: string): string[] {
  return decodeHTMLStrict(text.replace(MARKUP, ""))
    .replace(NOTE, "")
    .split(LINE_BREAK)
    .map((line) => line.trim().replace(TURN_MARK, "").replace(ROUND_NOTE, "").trim())
    .filter(Boolean);
}

/** How many of a cue's first lines are the last ones of the cue before. */
function sharedLines(before: readonly string[] = [], lines: readonly string[] = []): number {
  const repeatsUpTo = (line: string, at: number): boolean =>
    line === before.at(-1) && before.slice(-at - 1).join("\n") === lines.slice(0, at + 1).join("\n");
  return lines.findLastIndex(repeatsUpTo) + 1;
}

/** A line break is a space, except in scripts that have none. */
function joined(lines: readonly string[]): string {
  return lines.map((line, at) => (at === 0 || UNSPACED.test(line.charAt(0)) ? line : ` ${line}`)).join("");
}
