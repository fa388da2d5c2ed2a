import type { Passage, Strip } from "../../compose/strip.ts";
import { isVoice } from "../../compose/strip.ts";
import { memo } from "../../core/memo.ts";
import { firstIndex } from "../../core/numbers.ts";
import type { Word } from "../../core/speech.ts";
import type { Interval, Mutable } from "../../core/time.ts";
import { toSeconds } from "../../core/time.ts";
import { inputEnd } from "../../core/time-map.ts";
import type { Source } from "../../media/source.ts";
import { trackOf } from "../../media/source.ts";
import type { Resources } from "../context.ts";

/** One playing of an item, which may run over several passages. */
interface Playing<T> extends Mutable<Interval> {
  item: T;
  /** How many of its seconds were played, and up to when on its source's clock. */
  played: number;
  reached: number;
  /** Until when on the strip it was playing or held. */
  until: number;
}

/** Rounding to frames may leave this many seconds between passages that follow on each other. */
const SLACK = 0.05;

/** The words heard in a strip, on its own clock, in order and without overlaps. Muted ones are left out. */
export async function spokenWords(strip: Strip, resources: Pick<Resources, "transcriptOf">): Promise<Word[]> {
  const wordsOf = async (source: Source): Promise<Word[]> => (await resources.transcriptOf(source)).words;
  const words: Mutable<Word>[] = await heardIn(strip, wordsOf, { leastShare: 0.5, skipsMuted: true });
  // Two voices may overlap in a transition or on two tracks. The later word then takes over.
  words.forEach((word, index) => {
    const next = words[index + 1];
    if (!next || next.start >= word.end) return;
    next.end = Math.max(next.end, word.end);
    word.end = next.start;
  });
  return words;
}

/**
 * Copies of things that happen in the sources' voices, timed on the strip's clock and in order of their starts.
 * `itemsOf` gives them in order. One that is cut through counts if at least `leastShare` of it is left.
 * With `skipsMuted`, what is muted counts as cut.
 */
export async function heardIn<T extends Interval>(
  strip: Strip,
  itemsOf: (source: Source) => Promise<readonly T[]>,
  { leastShare = 0, skipsMuted = false }: { leastShare?: number; skipsMuted?: boolean } = {},
): Promise<T[]> {
  const itemsByTrack = new Map<string, Promise<readonly T[]>>();
  const playings: Playing<T>[] = [];
  const latest = new Map<T, Playing<T>>();
  for (const passage of voicePassages(strip)) {
    const isSkipped = skipsMuted && passage.muted;
    // A source that is muted throughout need not be analysed.
    if (isSkipped && !itemsByTrack.has(trackOf(passage.source))) continue;
    const items = await memo(itemsByTrack, trackOf(passage.source), () => itemsOf(passage.source));
    for (const part of partsIn(passage, items, strip)) {
      const earlier = latest.get(part.item);
      if (earlier && part.start <= earlier.until + SLACK && playsOn(earlier, part)) {
        earlier.until = Math.max(earlier.until, part.until);
        if (isSkipped || part.played === 0 || part.reached <= earlier.reached) continue;
        earlier.played += Math.min(part.played, part.reached - earlier.reached);
        earlier.reached = part.reached;
        earlier.end = part.end;
      } else if (passage.speed > 0 && !isSkipped) {
        latest.set(part.item, part);
        playings.push(part);
      }
    }
  }
  return playings
    .filter(({ item, played }) => played >= leastShare * (item.end - item.start))
    .map(({ item, start, end }) => ({ ...item, start, end }))
    .sort((a, b) => a.start - b.start);
}

/** The passages that are voices, and not music or sound effects, in order. */
export function voicePassages(strip: Strip): Passage[] {
  return strip
    .heard()
    .filter(isVoice)
    .sort((a, b) => a.from - b.from);
}

/** Whether a part goes on from an earlier one or doubles it, rather than playing the item again after it. */
function playsOn<T>(earlier: Playing<T>, part: Playing<T>): boolean {
  const doubles = part.start < earlier.end - SLACK;
  return doubles || part.played === 0 || part.reached - part.played >= earlier.reached - SLACK;
}

function partsIn<T extends Interval>(passage: Passage, items: readonly T[], { rate }: Strip): Playing<T>[] {
  const { from, to, at, speed } = passage;
  const stop = inputEnd(passage);
  const timeOf = (position: number): number => toSeconds(from + (speed && (position - at) / speed), rate);
  const first = firstIndex(items, ({ end }) => end > at);
  const last = firstIndex(items, ({ start }) => start >= stop);
  return items.slice(first, last).map((item) => {
    const [entered, reached] = [Math.max(item.start, at), Math.min(item.end, stop)];
    const end = timeOf(reached);
    const until = speed === 0 ? toSeconds(to, rate) : end;
    return { item, start: timeOf(entered), end, until, played: reached - entered, reached };
  });
}
