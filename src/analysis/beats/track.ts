import { setImmediate } from "node:timers/promises";
import { quantile } from "../../core/numbers.ts";

/** What a beat pays for straying from the period, against what it gains by meeting an onset. */
const STIFFNESS = 150;
const TICKS_PER_TURN = 10_000;
/** The pulse is carried through rests, but does not begin or end with a beat this much fainter than most. */
const FAINT_SHARE = 0.2;

/**
 * The ticks of the run of beats that best meets standardised onsets while keeping near the period,
 * by dynamic programming (Ellis, "Beat Tracking by Dynamic Programming", 2007).
 */
export async function trackBeats(
  onsets: Float32Array,
  period: number,
  signal: AbortSignal,
): Promise<number[]> {
  const shortest = Math.round(period / 2);
  const costs = Float64Array.from(
    { length: 2 * period },
    (_, gap) => STIFFNESS * Math.log(gap / period) ** 2,
  );
  const scores = new Float64Array(onsets.length);
  const previous = new Int32Array(onsets.length).fill(-1);
  let last = 0;
  for (let tick = 0; tick < onsets.length; tick++) {
    let best = 0;
    for (let gap = Math.min(costs.length - 1, tick); gap >= shortest; gap--) {
      const score = (scores[tick - gap] ?? 0) - (costs[gap] ?? 0);
      if (score <= best) continue;
      best = score;
      previous[tick] = tick - gap;
    }
    scores[tick] = best + (onsets[tick] ?? 0);
    if ((scores[tick] ?? 0) > (scores[last] ?? 0)) last = tick;
    if (tick % TICKS_PER_TURN === 0) await setImmediate(undefined, { signal });
  }
  const beats: number[] = [];
  for (let tick = last; tick >= 0; tick = previous[tick] ?? -1) beats.push(tick);
  return withoutFaintEnds(beats.reverse(), onsets);
}

function withoutFaintEnds(beats: number[], onsets: Float32Array): number[] {
  const strengths = beats.map((tick) => onsets[tick] ?? 0);
  const least = FAINT_SHARE * quantile(strengths, 0.6);
  const isHeard = (strength: number): boolean => strength >= least;
  return beats.slice(strengths.findIndex(isHeard), strengths.findLastIndex(isHeard) + 1);
}
