import { findVoiceActivity } from "../../analysis/voice/activity.ts";
import { findFaintVoices } from "../../analysis/voice/faint.ts";
import { voiceSoundsIn } from "../../analysis/voice/sounds.ts";
import type { Word } from "../../core/speech.ts";
import type { Interval } from "../../core/time.ts";
import { lengthOf, overlapping, type Range, without } from "../../core/time.ts";
import { ticksIn, toTimes } from "../../models/speech/ticks.ts";
import { perTranscript } from "./per-transcript.ts";

// In ticks.
/** Sound this near to a word is its echo, or the word itself. */
const WORD_REACH = 15;
const SHORTEST_UNREAD = 6;

/** Where the detector surely hears a voice in a source, and where that has no words. */
export const voicesOf = perTranscript(async ({ runtime, source, task, envelope, words }) => {
  const sounds = voiceSoundsIn(envelope, (await findVoiceActivity(runtime, source, task)).voiced);
  return { all: sounds.map(toTimes), unread: beyondWords(sounds, words) };
});

/** What may be a voice in a source and has no words, and those parts of it that most likely are one. */
export const faintVoicesOf = perTranscript(async ({ runtime, source, task, words }) => {
  const { sounds, likely } = await findFaintVoices(runtime, source, task);
  return { unread: beyondWords(sounds, words), likely: likely.map(toTimes) };
});

/** The parts of some sounds that no word accounts for. Each reaches up to the words beside it. */
export function beyondWords(sounds: readonly Range[], words: readonly Word[]): Interval[] {
  const spoken = words.map(ticksIn);
  const reaches = spoken.map(({ from, to }) => ({ from: from - WORD_REACH, to: to + WORD_REACH }));
  const isApart = (part: Range): boolean =>
    without(part, overlapping(reaches, part)).some((rest) => lengthOf(rest) >= SHORTEST_UNREAD);
  return sounds
    .flatMap((sound) => without(sound, overlapping(spoken, sound)))
    .filter(isApart)
    .map(toTimes);
}
