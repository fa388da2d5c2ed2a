import { quantile } from "../../core/numbers.ts";
import type { Range } from "../../core/time.ts";

/** The threshold of hearing is set afresh this often, from the sound this far to either side. */
const THRESHOLD_STEP = 50;
const THRESHOLD_REACH = 200;
const FAINTEST_SPEECH_DB = -32;
/** Longer than the closure of a "p", "t" or "k". */
const SHORTEST_PAUSE = 15;

const DIGITAL_SILENCE = 1e-10;

/** The level of a range in dB, where full scale is 0. */
export function levelOf(power: Float32Array, from: number, to: number): number {
  const [first, last] = [Math.max(from, 0), Math.min(to, power.length)];
  let total = 0;
  for (let tick = first; tick < last; tick++) total += power[tick] ?? 0;
  return 10 * Math.log10(total / Math.max(last - first, 1) + DIGITAL_SILENCE);
}

/** 1 for each tick of the range that stands out from the background around it. */
export function audibleTicks(power: Float32Array, { from, to }: Range): Uint8Array {
  const levels = new Float32Array(to - from).map((_, at) => levelOf(power, from + at - 1, from + at + 2));
  let threshold = 0;
  return new Uint8Array(levels.length).map((_, tick) => {
    if (tick % THRESHOLD_STEP === 0) {
      const around = levels.subarray(
        Math.max(tick - THRESHOLD_REACH, 0),
        tick + THRESHOLD_STEP + THRESHOLD_REACH,
      );
      const [floor, peak] = [quantile(around, 0.03), quantile(around, 0.95)];
      threshold = Math.max(floor + (peak - floor) / 8, peak + FAINTEST_SPEECH_DB);
    }
    return (levels[tick] ?? 0) > threshold ? 1 : 0;
  });
}

/** The quiet stretches that are long enough to part two words, and any at either end. */
export function pausesIn(audible: Uint8Array): Range[] {
  const pauses: Range[] = [];
  for (let from = audible.indexOf(0); from >= 0; ) {
    const sound = audible.indexOf(1, from);
    const to = sound < 0 ? audible.length : sound;
    if (to - from >= SHORTEST_PAUSE || from === 0 || sound < 0) pauses.push({ from, to });
    from = audible.indexOf(0, to);
  }
  return pauses;
}
