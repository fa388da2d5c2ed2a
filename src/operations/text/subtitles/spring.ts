import { eachFrame, fpsOf, type Range, type Rate } from "../../../core/time.ts";

/** How a spring goes, every thirtieth of a second: from below its size, past it by 1, and back to 0. */
const SPRING = [-1, 0.6, 1, 0.4];
const STEPS_PER_SECOND = 30;
/** It starts this much too small. */
const DIP = 0.14;

/**
 * The scales of something that springs to its size at the start of a range, each with the frames that it is held for.
 * At its largest, it is `1 + overshoot`.
 */
export function springIn(range: Range, overshoot: number, rate: Rate): (Range & { scale: number })[] {
  const framesPerStep = fpsOf(rate) / STEPS_PER_SECOND;
  const settled = Math.min(range.from + Math.round(SPRING.length * framesPerStep), range.to);
  const moving = eachFrame({ from: range.from, to: Math.max(settled, range.from) }, (frame) => {
    const step = (frame - range.from) / framesPerStep;
    const [before, after] = [Math.floor(step), Math.floor(step) + 1].map((index) => SPRING[index] ?? 0);
    const offset = (before ?? 0) + ((after ?? 0) - (before ?? 0)) * (step % 1);
    return { from: frame, to: frame + 1, scale: 1 + offset * (offset < 0 ? DIP : overshoot) };
  });
  return [...moving, { from: settled, to: range.to, scale: 1 }];
}
