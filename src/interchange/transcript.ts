import { sentencesOf } from "../catalog/sentences.ts";
import { firstIndex } from "../core/numbers.ts";
import { type Problem, problem } from "../core/problem.ts";
import { textOf } from "../core/speech.ts";
import type { Programme } from "../edit/programme.ts";
import { subtitleWords } from "../operations/speech/translated-words.ts";
import { chaptersOf, oneLine, timestamp } from "./chapters.ts";

/** How the parts of a transcript are written. Each is given plain text on one line. */
export interface TranscriptStyle {
  title(name: string): string[];
  chapter(time: string, title: string): string;
  paragraph(time: string, speaker: string | undefined, text: string): string;
}

export const PLAIN_TEXT: TranscriptStyle = {
  title: () => [],
  chapter: (time, title) => `${time} ${title}`,
  paragraph: (time, speaker, text) => `[${time}] ${speaker ? `${speaker}: ` : ""}${text}`,
};

export const MARKDOWN: TranscriptStyle = {
  title: (name) => [`# ${escaped(name)}`],
  chapter: (time, title) => `## ${escaped(title)} (${time})`,
  paragraph: (time, speaker, text) =>
    `${speaker ? `**${escaped(speaker)}** ` : ""}(${time}) ${escaped(text)}`,
};

// In seconds. One speaker's paragraph ends with a sentence, at a long pause or once it is long itself.
const LONG_PAUSE = 2;
const LONG_PARAGRAPH = 40;

/** What is said in a programme, in paragraphs under its chapters' titles. */
export async function writeTranscript(
  programme: Programme,
  style: TranscriptStyle,
  name: string,
  language: string | undefined,
): Promise<{ text: string; warnings: Problem[] }> {
  const { words: all, warnings } = await subtitleWords(programme.strip, programme.composer.context, language);
  const words = all.filter(({ text }) => text.trim());
  const chapters = chaptersOf(programme);
  /** How many chapters have begun by the middle of a word. */
  const begun = words.map(({ start, end }) =>
    firstIndex(chapters, (chapter) => chapter.start > (start + end) / 2),
  );
  const turnsAfter = (at: number): boolean =>
    words[at]?.speaker !== words[at + 1]?.speaker || begun[at] !== begun[at + 1];
  const paragraphs: { first: number; last: number; start: number; end: number }[] = [];
  for (const sentence of sentencesOf(words, LONG_PAUSE, turnsAfter)) {
    const open = paragraphs.at(-1);
    const goesOn = open && sentence.start - open.end < LONG_PAUSE && open.end - open.start < LONG_PARAGRAPH;
    if (goesOn && !turnsAfter(open.last)) Object.assign(open, { last: sentence.last, end: sentence.end });
    else paragraphs.push(sentence);
  }
  const blocks = [
    ...chapters.map(({ start, title }, index) => ({
      place: index + 1,
      text: style.chapter(timestamp(start), title),
    })),
    ...paragraphs.map(({ first, last, start }) => {
      const [speaker, text] = [words[first]?.speaker, textOf(words.slice(first, last + 1))];
      return {
        place: begun[first] ?? 0,
        text: style.paragraph(timestamp(start), speaker && oneLine(speaker), oneLine(text)),
      };
    }),
  ].sort((a, b) => a.place - b.place);
  const silent =
    words.length === 0 ? [problem("no_speech", "Nobody speaks, so the transcript has no words.")] : [];
  return {
    text: `${[...style.title(oneLine(name)), ...blocks.map(({ text }) => text)].join("\n\n")}\n`,
    warnings: [...warnings, ...silent],
  };
}

/** No text starts a line, so only what Markdown reads within one needs escaping. */
function escaped(text: string): string {
  return text.replace(/[\\`*_[\]<>#~$]|&(?=#?\w+;)/g, "\\$&");
}
