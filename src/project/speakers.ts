import { groupBy, memo } from "../core/memo.ts";
import { firstIndex } from "../core/numbers.ts";
import { isSpeakerId, type Speakers, type Turn } from "../core/speakers.ts";
import { centredIn, endsClause, endsSentence, type Word } from "../core/speech.ts";
import type { Interval } from "../core/time.ts";

/** What a change of speaker after a word costs, in seconds of overlap with the turns. */
const CHANGE_COST = { afterSentence: 0.02, atBreak: 0.2, inPhrase: 0.5 };
const BREAK_SECONDS = 0.3;

/** One way to give speakers to the words so far. */
interface Path {
  speaker: string;
  score: number;
  before: Path | undefined;
}

/**
 * The same words, each with its speaker. The edges of turns are less exact than those of words, so this takes
 * the labelling that overlaps the turns most, less a cost for each change of speaker.
 */
export function withSpeakers(words: readonly Word[], { turns, corrections }: Speakers): Word[] {
  const turnsOf = bySpeaker(turns ?? []);
  let paths: Path[] = [];
  words.forEach((word, at) => {
    const [best, previous] = [bestOf(paths), words[at - 1]];
    const changed = (best?.score ?? 0) - (previous ? changeCost(previous, word) : 0);
    paths = [...turnsOf].map(([speaker, own], index) => {
      const stayed = paths[index]?.score ?? -Infinity;
      const before = stayed >= changed ? paths[index] : best;
      return { speaker, before, score: Math.max(stayed, changed) + secondsShared(own, word) };
    });
  });
  const labelled: Word[] = [];
  let path = bestOf(paths);
  for (const { start, end, text } of words.toReversed()) {
    labelled.push({ start, end, text, ...(path && { speaker: path.speaker }) });
    path = path?.before;
  }
  labelled.reverse();
  for (const { start, end, speaker } of corrections)
    for (const word of centredIn(labelled, start, end)) word.speaker = speaker;
  return labelled;
}

/** Newly found turns, with the id that each speaker had before, so that names and corrections still fit. */
export function withEarlierIds(turns: readonly Turn[], earlier: Speakers): Turn[] {
  const before = bySpeaker(earlier.turns ?? []);
  const now = bySpeaker(turns);
  const pairs = [...now].flatMap(([id, own]) =>
    [...before].map(([old, theirs]) => ({
      id,
      old,
      seconds: own.reduce((total, turn) => total + secondsShared(theirs, turn), 0),
    })),
  );
  const ids = new Map<string, string>();
  for (const { id, old, seconds } of pairs.sort((a, b) => b.seconds - a.seconds))
    if (seconds > 0 && !ids.has(id) && ![...ids.values()].includes(old)) ids.set(id, old);
  const taken = idsOf(earlier);
  for (const id of now.keys()) taken.add(memo(ids, id, () => (taken.has(id) ? newId(taken) : id)));
  return turns.map((turn) => ({ ...turn, speaker: ids.get(turn.speaker) ?? turn.speaker }));
}

/** Two records of a sound's speakers as one. Where they differ, the second stands. */
export function joinedSpeakers(first: Speakers, second: Speakers): Speakers {
  const theirs = first.turns ?? [];
  const renumbered = second.turns ? withEarlierIds(theirs, second) : theirs;
  const ids = new Map(theirs.map(({ speaker }, at) => [speaker, renumbered[at]?.speaker]));
  const idOf = (id: string): string => ids.get(id) ?? id;
  const names = Object.entries(first.names).map(([id, name]) => [idOf(id), name]);
  const corrections = first.corrections.map((turn) => ({ ...turn, speaker: idOf(turn.speaker) }));
  return {
    ...(second.turns ? second : first),
    names: { ...Object.fromEntries(names), ...second.names },
    corrections: [...corrections, ...second.corrections],
  };
}

/** Every id that is in use. */
export function idsOf({ turns, corrections, names }: Speakers): Set<string> {
  return new Set([
    ...[...(turns ?? []), ...corrections].map(({ speaker }) => speaker),
    ...Object.keys(names),
  ]);
}

/** The id of the speaker with an id or a name, in any case. */
export function idFor(speakers: Speakers, given: string): string | undefined {
  const is = (text = ""): boolean => text.toLowerCase() === given.trim().toLowerCase();
  const ids = [...idsOf(speakers)];
  return ids.find(is) ?? ids.find((id) => id in speakers.names && is(speakers.names[id]));
}

/** Like `idFor`, but an unknown id or name adds a speaker. */
export function withIdFor(speakers: Speakers, given: string): { id: string; speakers: Speakers } {
  const known = idFor(speakers, given) ?? [given.toUpperCase()].find(isSpeakerId);
  if (known) return { id: known, speakers };
  const id = newId(idsOf(speakers));
  return { id, speakers: { ...speakers, names: { ...speakers.names, [id]: given } } };
}

function newId(taken: ReadonlySet<string>): string {
  let number = 1;
  while (taken.has(`S${number}`)) number++;
  return `S${number}`;
}

function bySpeaker(turns: readonly Turn[]): Map<string, Turn[]> {
  return groupBy(turns, ({ speaker }) => speaker);
}

/** How long one speaker's turns overlap an interval. */
function secondsShared(turns: readonly Interval[], { start, end }: Interval): number {
  const first = firstIndex(turns, (turn) => turn.end > start);
  const last = firstIndex(turns, (turn) => turn.start >= end);
  return turns
    .slice(first, last)
    .reduce((total, turn) => total + Math.min(turn.end, end) - Math.max(turn.start, start), 0);
}

function changeCost(word: Word, next: Word): number {
  if (endsSentence(word)) return CHANGE_COST.afterSentence;
  return endsClause(word) || next.start - word.end >= BREAK_SECONDS
    ? CHANGE_COST.atBreak
    : CHANGE_COST.inPhrase;
}

function bestOf(paths: readonly Path[]): Path | undefined {
  return paths.toSorted((a, b) => b.score - a.score)[0];
}
