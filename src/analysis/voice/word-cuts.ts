import { clamp } from "../../core/numbers.ts";
import type { Word } from "../../core/speech.ts";
import type { Task } from "../../core/task.ts";
import { eachFrame, fpsOf, type Range, toFrames, toSeconds } from "../../core/time.ts";
import type { Source } from "../../media/source.ts";
import { toTicks } from "../../models/speech/ticks.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { soundAround } from "./breaths.ts";
import { type Quiet, quietAfter, quietBefore, type VoicedSound, voicedSoundOf } from "./quiet.ts";

/** The seconds of quiet that go with words, at most, and never more than half of a pause. */
export interface Margins {
  lead: number;
  tail: number;
}

export const KEPT: Margins = { lead: 0.12, tail: 0.2 };
export const REMOVED: Margins = { lead: 0.5, tail: 0.5 };
/** A cut moves by a second to lie where it is this much quieter. */
const DB_PER_SECOND = 3;

/** Finds a source's frames for `words[from]` to `words[to]`, with both ends in the quiet beside them. */
type WordCut = (
  runtime: Runtime,
  source: Source,
  words: readonly Word[],
  from: number,
  to: number,
  task: Task,
) => Promise<Range>;

/** The frames that play the words, with a breath of quiet at each end. */
export const keptWords: WordCut = cutWith(KEPT);

/** The frames to drop so that the words go, and one natural pause is left. */
export const removedWords: WordCut = cutWith(REMOVED);

function cutWith(margins: Margins): WordCut {
  return async (runtime, source, words, from, to, task) =>
    framesAround(await voicedSoundOf(runtime, source, task), source, words, from, to, margins);
}

export function framesAround(
  sound: VoicedSound,
  source: Source,
  words: readonly Word[],
  first: number,
  last: number,
  margins: Margins,
): Range {
  const [lead, tail] = [quietBefore(sound, words, first), quietAfter(sound, words, last)];
  const opening = frameIn(sound, lead, Math.max(middleOf(lead), lead.late - margins.lead), source);
  const closing = frameIn(sound, tail, Math.min(middleOf(tail), tail.early + margins.tail), source);
  const from = clamp(opening, 0, source.frames - 1);
  return { from, to: clamp(closing, from + 1, source.frames) };
}

function middleOf({ early, late }: Quiet): number {
  return (early + late) / 2;
}

/**
 * The frame boundary inside the quiet that is nearest to `wanted` and in no breath, or else the one nearest to
 * the quiet.
 */
function frameIn({ envelope }: VoicedSound, quiet: Quiet, wanted: number, { rate }: Source): number {
  const [first, last] = [Math.ceil(quiet.early * fpsOf(rate)), Math.floor(quiet.late * fpsOf(rate))];
  if (first > last) return toFrames(middleOf(quiet), rate);
  const nearest = clamp(toFrames(wanted, rate), first, last);
  const costs = eachFrame({ from: first, to: last + 1 }, (frame) => {
    const tick = toTicks(toSeconds(frame, rate));
    return soundAround(envelope, tick) + DB_PER_SECOND * toSeconds(Math.abs(frame - nearest), rate);
  });
  return first + costs.indexOf(Math.min(...costs));
}
