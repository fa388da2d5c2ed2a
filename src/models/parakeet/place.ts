import { firstIndex } from "../../core/numbers.ts";
import type { AnchoredWord } from "../speech/edges.ts";
import { pausesIn } from "../speech/pauses.ts";
import type { HeardWord } from "../speech/words.ts";
import { FRAME_TICKS } from "./config.ts";
import type { TimedToken } from "./search.ts";

export type TimedWord = HeardWord & AnchoredWord;

/** Parakeet writes a token up to this many ticks after its sound has ended. */
const LATEST = 20;

/** Places words where their tokens were written. A token that was written in a pause goes to the sound beside it. */
export function place(words: readonly HeardWord<TimedToken>[], audible: Uint8Array): TimedWord[] {
  const pauses = pausesIn(audible);
  const anchorOf = ({ frame }: TimedToken, opensWord: boolean): number => {
    const tick = Math.min((frame + 0.5) * FRAME_TICKS, audible.length - 1);
    const pause = pauses[firstIndex(pauses, ({ to }) => to > tick)];
    if (!pause || pause.from > tick) return tick;
    const isLate = !opensWord || tick - pause.from < Math.min(pause.to - tick, LATEST);
    return (isLate && pause.from > 0) || pause.to === audible.length ? Math.max(pause.from - 1, 0) : pause.to;
  };
  return words.flatMap((word) => {
    const [first, last] = [word.tokens[0], word.tokens.at(-1)];
    if (!first || !last) return [];
    const firstAnchor = anchorOf(first, true);
    const lastAnchor = Math.max(anchorOf(last, last === first), firstAnchor);
    const from = Math.max(firstAnchor - FRAME_TICKS / 2, 0);
    return {
      ...word,
      firstAnchor,
      lastAnchor,
      from,
      to: lastAnchor + Math.max(last.frames, 1) * FRAME_TICKS,
    };
  });
}
