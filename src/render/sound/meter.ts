import { chainText, type Filter, filter } from "../../media/filter.ts";
import { runLines } from "../../media/run.ts";

/** Loudness in LUFS and true peak in dBTP, by EBU R 128. */
export interface Levels {
  loudness: number;
  peak: number;
}

/** What `ebur128` reports when nothing passes its gate. */
const GATED_LUFS = -70;

/** Logs a summary at the level `info` when the stream ends. */
export const LOUDNESS_METER = filter("ebur128", { framelog: "verbose", peak: "none" });

/** The loudness in a log of `LOUDNESS_METER`, or null for silence. */
export function loudnessIn(log: string): number | null {
  const loudness = summary(log, "I");
  return loudness > GATED_LUFS ? loudness : null;
}

/** The loudness that an input has after some filters, or null for silence. */
export async function loudnessOf(
  input: readonly string[],
  filters: readonly Filter[],
  signal: AbortSignal,
): Promise<number | null> {
  return loudnessIn(await metered(input, [...filters, LOUDNESS_METER], signal));
}

/** The levels of an input as a listener gets it. */
export async function levelsOf(input: readonly string[], signal: AbortSignal): Promise<Levels> {
  const log = await metered(input, [filter("ebur128", { ...LOUDNESS_METER.options, peak: "true" })], signal);
  return { loudness: summary(log, "I"), peak: summary(log, "Peak") };
}

function metered(input: readonly string[], filters: readonly Filter[], signal: AbortSignal): Promise<string> {
  const args = ["-v", "info", ...input, "-vn", "-af", chainText(filters), "-f", "null", "-"];
  return runLines("ffmpeg", args, { signal }, () => {});
}

function summary(log: string, name: "I" | "Peak"): number {
  return Number([...log.matchAll(new RegExp(` ${name}: +(\\S+)`, "g"))].at(-1)?.[1]);
}
