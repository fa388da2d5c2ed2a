import { basename } from "node:path";
import type { Strip } from "../../compose/strip.ts";
import { languageTag, primaryLanguage } from "../../core/language.ts";
import { firstIndex, roundTo } from "../../core/numbers.ts";
import { Failure, type Problem, problem } from "../../core/problem.ts";
import {
  centredIn,
  isFillerWord,
  masked,
  spellingOf,
  type Transcript,
  type Word,
} from "../../core/speech.ts";
import { layOver, splitWords } from "../../core/word-layout.ts";
import type { Resources } from "../context.ts";
import { asSpoken, type PlayedWord, playedWords, type SpokenWord, spokenWords } from "./spoken-words.ts";

/** Played words that belong to one translated line, or to none. */
interface Playing {
  line: Word | undefined;
  words: [PlayedWord, ...PlayedWord[]];
}

export interface Translated {
  /** On the strip's clock, in order. */
  words: SpokenWord[];
  warnings: Problem[];
}

/** Why a line is not shown as it was stored, and what to do. */
const FLAWS = {
  missing: "has no translation, and is left as it is said. Store one with correct_transcript.",
  cut: "is cut in mid-sentence, so its translation may not fit. Store one of just the words that are kept.",
  bleeped: "is left as it is said, as its translation might show a bleeped word. Store one with **** for it.",
};
type Flaw = keyof typeof FLAWS;

/** A sentence that keeps this share of its words still means much the same, so its translation stays whole. */
const MOSTLY = 0.75;
const MOST_PLACES_NAMED = 10;

/** The words to subtitle a strip with: those that are heard or, with a language, their stored translation. */
export async function subtitleWords(
  strip: Strip,
  resources: Pick<Resources, "transcriptOf">,
  language: string | undefined,
): Promise<Translated> {
  if (!language) return { words: await spokenWords(strip, resources), warnings: [] };
  return translated(await playedWords(strip, resources), language);
}

/** The key of a transcript's translation into a language. "pt" finds "pt-BR", and the other way round. */
function translationKey({ translations = {} }: Transcript, tag: string): string | undefined {
  const serves = (key: string): boolean => key === primaryLanguage(tag) || tag === primaryLanguage(key);
  return tag in translations ? tag : Object.keys(translations).find(serves);
}

export function noTranslation(tag: string, transcripts: readonly Transcript[]): Failure {
  const stored = new Set(transcripts.flatMap(({ translations = {} }) => Object.keys(translations)));
  const others = stored.size > 0 ? `, only into ${[...stored].join(", ")}` : "";
  const message = `No translation into ${tag} is stored${others}. Store one with correct_transcript's language.`;
  return new Failure("no_translation", message, { field: "language", value: tag });
}

/** Lays the stored translation of some words over their times. */
export function translated(played: readonly PlayedWord[], language: string): Translated {
  const tag = languageTag(language);
  const transcripts = [...new Set(played.map(({ transcript }) => transcript))];
  const stored = new Map(transcripts.map((it) => [it, it.translations?.[translationKey(it, tag) ?? ""]]));
  const spoken = transcripts.filter((transcript) => transcript.language === primaryLanguage(tag));
  if (played.length > 0 && spoken.length === 0 && ![...stored.values()].some(Boolean))
    throw noTranslation(tag, transcripts);

  const places: Record<Flaw, string[]> = { missing: [], cut: [], bleeped: [] };
  const shown = playingsOf(played, stored).flatMap(({ line, words }) => {
    const [{ source, transcript, original }] = words;
    const { texts, flaw } = line ? textsFor(line, words) : { flaw: "missing" as const };
    if (flaw && (line || !spoken.includes(transcript)))
      places[flaw].push(`${basename(source.path)} at ${roundTo(original.start, 1)} s`);
    const said = words.map(asSpoken);
    return texts ? layOver(texts, said).map((word) => ({ ...said[0], ...word, language: tag })) : said;
  });
  const warnings = Object.entries(places).flatMap(([flaw, list]) => {
    const more = list.length > MOST_PLACES_NAMED ? ` and ${list.length - MOST_PLACES_NAMED} more places` : "";
    const message = `The speech in ${list.slice(0, MOST_PLACES_NAMED).join(", ")}${more} ${FLAWS[flaw as Flaw]}`;
    return list.length > 0
      ? problem("translation_incomplete", message, { field: "language", value: tag })
      : [];
  });
  return { words: shown.sort((a, b) => a.start - b.start), warnings };
}

function playingsOf(
  played: readonly PlayedWord[],
  stored: ReadonlyMap<Transcript, readonly Word[] | undefined>,
): Playing[] {
  const playings: Playing[] = [];
  const latest = new Map<Word, Playing>();
  for (const word of played) {
    const lines = stored.get(word.transcript) ?? [];
    const middle = (word.original.start + word.original.end) / 2;
    const next = lines[firstIndex(lines, ({ end }) => end > middle)];
    const line = next && next.start <= middle ? next : undefined;
    // A filler between two translated sentences says nothing that a reader would miss.
    if (!line && lines.length > 0 && !saysSomething(word.original, word.transcript)) continue;
    const open = line ? latest.get(line) : playings.at(-1);
    const before = open?.words.at(-1);
    if (open?.line === line && before?.transcript === word.transcript && before.position < word.position)
      open?.words.push(word);
    else {
      const playing: Playing = { line, words: [word] };
      playings.push(playing);
      if (line) latest.set(line, playing);
    }
  }
  return playings;
}

/** The part of a translated line to show after cuts and bleeps. No `texts` means that the original is shown. */
function textsFor(line: Word, played: Playing["words"]): { texts?: string[]; flaw?: Flaw } {
  const [{ transcript }] = played;
  const said = centredIn(transcript.words, line.start, line.end).filter((word) =>
    saysSomething(word, transcript),
  );
  const kept = new Set(played.map(({ original }) => original));
  const bleeped = played.filter(({ word, original }) => word.text !== original.text);
  const hidden = new Set(bleeped.map(({ original }) => spellingOf(original.text)));
  const texts = splitWords(line.text).map((text) => (hidden.has(spellingOf(text)) ? starred(text) : text));
  if (texts.filter((text) => text.includes("*")).length < hidden.size) return { flaw: "bleeped" };

  // A word that was said twice, as in a stutter, is not missed.
  const spellings = new Set([...kept].map(({ text }) => spellingOf(text)));
  if (said.every(({ text }) => spellings.has(spellingOf(text)))) return { texts };
  const isKept = (position: number): boolean => {
    const word = said[Math.floor(((position + 0.5) / texts.length) * said.length)];
    return word !== undefined && kept.has(word);
  };
  const isWhole = said.filter((word) => kept.has(word)).length >= MOSTLY * said.length;
  // A name or a figure is spelt alike in both languages, so it is sure to be what was cut.
  const cut = new Set(
    said.map(({ text }) => spellingOf(text)).filter((spelling) => !spellings.has(spelling)),
  );
  const isCutName = (text: string): boolean => /\p{Lu}\p{L}{2}|\d/u.test(text) && cut.has(spellingOf(text));
  return { texts: texts.filter((text, at) => (isWhole || isKept(at)) && !isCutName(text)), flaw: "cut" };
}

function saysSomething({ text }: Word, { language }: Transcript): boolean {
  return text.trim() !== "" && !isFillerWord(text, language);
}

function starred(text: string): string {
  return masked({ start: 0, end: 1, text }, [{ start: 0, end: 1 }]).text;
}
