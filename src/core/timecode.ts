import { fpsOf, type Rate } from "./time.ts";

export interface Timecode {
  /** Frames since 00:00:00:00. */
  readonly frame: number;
  readonly drop: boolean;
}

/** The frames in a second of timecode: 30 at 29.97. */
export function timebaseOf(rate: Rate): number {
  return Math.max(1, Math.round(fpsOf(rate)));
}

export function isNtsc(rate: Rate): boolean {
  return rate.num * 1001 === timebaseOf(rate) * 1000 * rate.den;
}

/** The labels that drop-frame timecode skips at the start of nine minutes in ten. */
function skipped(rate: Rate, drop: boolean): number {
  return drop && isNtsc(rate) && timebaseOf(rate) % 30 === 0 ? timebaseOf(rate) / 15 : 0;
}

/** A file without a readable timecode starts at 0. */
export function readTimecode(text: string | null, rate: Rate): Timecode {
  const fields = /^(\d+)[:;](\d\d)[:;](\d\d)[:;.,](\d+)$/.exec(text ?? "");
  const [hours = 0, minutes = 0, seconds = 0, frames = 0] = fields?.slice(1).map(Number) ?? [];
  const skip = skipped(rate, /[;.,]/.test(fields?.[0] ?? ""));
  const allMinutes = hours * 60 + minutes;
  const label = (allMinutes * 60 + seconds) * timebaseOf(rate) + frames;
  return { frame: label - skip * (allMinutes - Math.floor(allMinutes / 10)), drop: skip > 0 };
}

export function timecodeText({ frame, drop }: Timecode, rate: Rate): string {
  const base = timebaseOf(rate);
  const skip = skipped(rate, drop);
  const minute = 60 * base - skip;
  const tenMinutes = 10 * minute + skip;
  const shortMinutes =
    9 * Math.floor(frame / tenMinutes) + Math.max(0, Math.floor(((frame % tenMinutes) - skip) / minute));
  const label = frame + skip * shortMinutes;
  const clock = new Date(Math.floor(label / base) * 1000).toISOString().slice(11, 19);
  return `${clock}${skip ? ";" : ":"}${String(label % base).padStart(2, "0")}`;
}
