import type { Interval } from "./time.ts";

/** A time in which somebody speaks. */
export interface Turn extends Interval {
  /** An id, such as "S1". */
  speaker: string;
}

/** Who speaks in a sound. It names no word index, so it fits any transcript of that sound. */
export interface Speakers {
  /** In order of their starts. They overlap where people talk at once. Null until they have been found. */
  turns: Turn[] | null;
  /** How many speakers the user said there are, if any. */
  count: number | null;
  /** What the user has put right, in the order given. */
  corrections: Turn[];
  /** By id. */
  names: Record<string, string>;
}

/** What a reader sees for a speaker: the name, or else the id. */
export function speakerName({ names }: Speakers, id: string): string {
  return names[id] ?? id;
}

export function isSpeakerId(text: string): boolean {
  return /^S\d+$/.test(text);
}
