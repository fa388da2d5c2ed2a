import { quantile } from "../../core/numbers.ts";
import { levelOf, type Span } from "./recording.ts";
import { bestPause } from "./windows.ts";

const SHORTEST_SPLIT = 600;
/** A second speaker, such as a guest on a call, may be this much quieter than the words that were read. */
const QUIETER_VOICE_DB = 18;
/** A gap sounds like speech if this much of it is as loud as a voice, and its level swings. */
const LEAST_LOUD_TICKS = 60;
const LEAST_SWING_DB = 10;

/**
 * The parts of a window that deserve a reading of their own, because Whisper may have passed over speech in
 * them. `words` are on the recording's clock. Each part is smaller than the window.
 */
export function unreadParts(
  power: Float32Array,
  window: Span,
  words: readonly Span[],
  isSurelySpeech: boolean,
): Span[] {
  const { start, end } = window;
  if (words.length === 0) {
    if (!isSurelySpeech || end - start < SHORTEST_SPLIT) return [];
    const third = Math.round((end - start) / 3);
    const cut = bestPause(power, { start: start + third, end: end - third });
    return [
      { start, end: cut },
      { start: cut, end },
    ];
  }
  const levelsIn = (span: Span): number[] =>
    Array.from({ length: span.end - span.start }, (_, at) =>
      levelOf(power, span.start + at, span.start + at + 5),
    );
  const voice = quantile(words.flatMap(levelsIn), 0.5) - QUIETER_VOICE_DB;
  const gaps = [...words, { start: end }].map((word, at) => ({
    start: words[at - 1]?.end ?? start,
    end: word.start,
  }));
  return gaps.filter((gap) => {
    const levels = levelsIn(gap);
    const swing = quantile(levels, 0.9) - quantile(levels, 0.1);
    return levels.filter((level) => level > voice).length >= LEAST_LOUD_TICKS && swing >= LEAST_SWING_DB;
  });
}
