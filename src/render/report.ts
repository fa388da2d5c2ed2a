import { type Strip, wholeOf } from "../compose/strip.ts";
import type { Findings } from "../core/findings.ts";
import { fpsOf, lengthOf, type Range, SAMPLE_RATE, shownSeconds, toFrames, without } from "../core/time.ts";
import { warnOfDamage } from "./damage/warn.ts";
import type { Rendered } from "./render.ts";

export interface RenderReport {
  /** In LUFS; null for silence. */
  loudness: number | null;
  /** Black and silence that the plan did not ask for, in seconds. */
  black: { start: number; end: number }[];
  silent: { start: number; end: number }[];
  frames_copied: number;
  frames_cached: number;
  frames_encoded: number;
}

/** Longer than the bottom of a fade, and than a pause in speech. */
const LONG_BLACK_SECONDS = 0.5;
const LONG_SILENCE_SECONDS = 2;

/** A render's figures for the reply, with a warning for whatever a viewer would take for a fault. */
export function reportOn(
  { frames, black, damage, sound }: Rendered,
  strip: Strip,
  target: number | undefined,
  findings: Findings,
): RenderReport {
  const notable = (
    kind: "black" | "silent",
    found: readonly Range[],
    intended: readonly Range[],
    seconds: number,
  ): RenderReport["black"] => {
    const stretches = without(wholeOf(strip), [...without(wholeOf(strip), found), ...intended])
      .filter((range) => lengthOf(range) >= toFrames(seconds, strip.rate))
      .map(({ from, to }) => ({ start: shownSeconds(from, strip.rate), end: shownSeconds(to, strip.rate) }));
    const list = stretches.slice(0, 5).map(({ start, end }) => `${start} to ${end} s`);
    if (list.length > 0)
      findings.warn(
        `${kind}_stretch`,
        `The result is ${kind} from ${list.join(", ")}. Check the footage there.`,
        { value: stretches.length },
      );
    return stretches;
  };
  warnOfDamage(damage, strip, findings);
  const framesPerSample = fpsOf(strip.rate) / SAMPLE_RATE;
  const silences = (sound?.silences ?? []).map(({ from, to }) => ({
    from: from * framesPerSample,
    to: to * framesPerSample,
  }));
  const meantToBeSilent =
    strip.heard().length === 0
      ? [wholeOf(strip)]
      : strip.heard().filter(({ muted, speed }) => muted || speed === 0);
  const loudness = sound?.loudness ?? null;
  if (target !== undefined && (loudness === null || Math.abs(loudness - target) > 0.5)) {
    const cause = loudness === null ? "is silent" : `reaches only ${loudness} LUFS without clipping`;
    findings.warn("loudness_missed", `The sound ${cause}, so it is not at ${target} LUFS.`, {
      field: "loudness",
      value: loudness,
      limit: target,
    });
  }
  return {
    loudness,
    black: notable("black", black, without(wholeOf(strip), strip.seen()), LONG_BLACK_SECONDS),
    silent: notable("silent", silences, meantToBeSilent, LONG_SILENCE_SECONDS),
    frames_copied: frames.copied,
    frames_cached: frames.cached,
    frames_encoded: frames.encoded,
  };
}
