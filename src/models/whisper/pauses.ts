import { quantile } from "../../core/numbers.ts";
import { levelOf, type Span } from "./recording.ts";

/** The threshold of hearing is set afresh this often, from the sound this far to either side. */
const THRESHOLD_STEP = 50;
const THRESHOLD_REACH = 200;
const FAINTEST_SPEECH_DB = -32;
/** Longer than the closure of a "p", "t" or "k". */
const SHORTEST_PAUSE = 15;

/** 1 for each tick of the span that stands out from the background around it. */
export function audibleTicks(power: Float32Array, { start, end }: Span): Uint8Array {
  const levels = new Float32Array(end - start).map((_, at) => levelOf(power, start + at - 1, start + at + 2));
  let threshold = 0;
  return Uint8Array.from(levels, (level, tick) => {
    if (tick % THRESHOLD_STEP === 0) {
      const around = levels.subarray(
        Math.max(tick - THRESHOLD_REACH, 0),
        tick + THRESHOLD_STEP + THRESHOLD_REACH,
      );
      const [floor, peak] = [quantile(around, 0.03), quantile(around, 0.95)];
      threshold = Math.max(floor + (peak - floor) / 8, peak + FAINTEST_SPEECH_DB);
    }
    return level > threshold ? 1 : 0;
  });
}

/** The quiet stretches that are long enough to part two words, and any at either end. */
export function pausesIn(audible: Uint8Array): Span[] {
  const pauses: Span[] = [];
  for (let start = audible.indexOf(0); start >= 0; ) {
    const sound = audible.indexOf(1, start);
    const end = sound < 0 ? audible.length : sound;
    if (end - start >= SHORTEST_PAUSE || start === 0 || sound < 0) pauses.push({ start, end });
    start = audible.indexOf(0, end);
  }
  return pauses;
}
