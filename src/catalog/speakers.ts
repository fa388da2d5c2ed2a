import { roundTo } from "../core/numbers.ts";
import { Failure } from "../core/problem.ts";
import { type Speakers, speakerName, type Turn } from "../core/speakers.ts";
import type { Transcript, Word } from "../core/speech.ts";
import type { Interval } from "../core/time.ts";
import { idFor, idsOf, withIdFor } from "../project/speakers.ts";

export interface SpeakerSummary {
  id: string;
  /** Null until one is given. */
  name: string | null;
  /** How long their words last. */
  seconds: number;
}

export interface SpeakerChanges {
  /** New names, by id or by the present name. An empty one removes the name. */
  names: Readonly<Record<string, string>>;
  /** Corrections that overlap these are undone. */
  undone: readonly Interval[];
  /** Each names its speaker by id or by name. A new name adds a speaker. */
  corrections: readonly Turn[];
}

/** Those who say some of a transcript's words, in the order in which they first speak. */
export function speakersAmong(words: readonly Word[], { speakers }: Transcript): SpeakerSummary[] {
  const seconds = new Map<string, number>();
  for (const { speaker, start, end } of words)
    if (speaker) seconds.set(speaker, (seconds.get(speaker) ?? 0) + end - start);
  return [...seconds].map(([id, total]) => ({
    id,
    name: speakers?.names[id] ?? null,
    seconds: roundTo(total, 1),
  }));
}

/** The names, or else the ids, of those who say some words. */
export function namesAmong(words: readonly Word[], speakers: Speakers): string[] {
  return [...new Set(words.flatMap(({ speaker }) => (speaker ? speakerName(speakers, speaker) : [])))];
}

export function changedSpeakers(earlier: Speakers, { names, undone, corrections }: SpeakerChanges): Speakers {
  const renamed = Object.entries(names).map(([given, name]) => [knownId(earlier, given), name] as const);
  const stands = (old: Interval): boolean =>
    !undone.some(({ start, end }) => old.start < end && old.end > start);
  let speakers: Speakers = {
    ...earlier,
    names: Object.fromEntries(
      [...new Map([...Object.entries(earlier.names), ...renamed])].filter(([, name]) => name),
    ),
    corrections: earlier.corrections.filter(stands),
  };
  for (const correction of corrections) {
    const known = withIdFor(speakers, correction.speaker);
    speakers = {
      ...known.speakers,
      corrections: [...speakers.corrections, { ...correction, speaker: known.id }],
    };
  }
  return speakers;
}

function knownId(speakers: Speakers, given: string): string {
  const id = idFor(speakers, given);
  if (id) return id;
  const ids = [...idsOf(speakers)];
  const known =
    ids.length > 0 ? `The speakers are ${ids.join(", ")}` : "Call analyze_video to find the speakers";
  throw new Failure("unknown_speaker", `There is no speaker "${given}". ${known}. Nothing was changed.`, {
    field: "speakers",
    value: given,
  });
}
