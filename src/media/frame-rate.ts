import { LIMITS } from "../core/limits.ts";
import { quantile, sum } from "../core/numbers.ts";
import { fpsOf, type Rate, rateFromFps, shownFps } from "../core/time.ts";
import { NOMINAL_RATE } from "./source.ts";

const COMMON_FPS = [10, 12, 15, 20, 23.976, 24, 25, 29.97, 30, 48, 50, 59.94, 60, 90, 100, 119.88, 120, 240];
const FPS_FOR_IRREGULAR = [24, 25, 30, 50];

/** The frame grid for frames shown at `times`, and whether they already lie on it one by one. */
export function chooseRate(times: readonly number[], declaredText: string): { rate: Rate; steady: boolean } {
  const first = times[0] ?? 0;
  const fits = (rate: Rate): boolean =>
    fpsOf(rate) >= LIMITS.minFps &&
    fpsOf(rate) <= LIMITS.maxFps &&
    times.every((time, index) => Math.abs((time - first) * fpsOf(rate) - index) < 0.3);

  const [num = 0, den = 0] = declaredText.split("/").map(Number);
  const declared = num > 0 && den > 0 ? rateFromFps(num / den) : NOMINAL_RATE;
  const mean = (times.length - 1) / ((times.at(-1) ?? 0) - first);
  const tidy = declared.den === 1 || declared.den === 1001 ? [declared] : [];
  const steady = [...tidy, rateFromFps(nearestCommon(mean)), declared].find(fits);
  if (steady) return { rate: steady, steady: true };

  const gaps = times.slice(1).map((time, index) => time - (times[index] ?? 0));
  const median = quantile(
    gaps.filter((gap) => gap > 0),
    0.5,
  );
  // The mean of the gaps near the median sees through timestamps rounded to milliseconds.
  const usual = gaps.filter((gap) => Math.abs(gap - median) < median / 5);
  const typical = usual.length / sum(usual);
  const nominal = tidy.find((rate) => isNear(fpsOf(rate), typical) && COMMON_FPS.includes(shownFps(rate)));
  return { rate: nominal ?? rateFromFps(fpsForIrregular(typical)), steady: false };
}

function fpsForIrregular(typical: number): number {
  const common = nearestCommon(typical);
  if (isNear(common, typical)) return common;
  // A recording that mostly holds its frames still moves at full speed now and then.
  if (!(typical > 10)) return fpsOf(NOMINAL_RATE);
  return FPS_FOR_IRREGULAR.find((fps) => fps >= typical * 0.9) ?? 60;
}

function isNear(fps: number, other: number): boolean {
  return Math.abs(fps / other - 1) < 0.015;
}

function nearestCommon(fps: number): number {
  return COMMON_FPS.reduce((best, next) => (Math.abs(next - fps) < Math.abs(best - fps) ? next : best));
}
