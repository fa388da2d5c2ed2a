import { movedCurves } from "../compose/curves.ts";
import type { Passage, Strip } from "../compose/strip.ts";
import { clamp } from "../core/numbers.ts";
import { Failure } from "../core/problem.ts";
import { fpsOf, type Range, type Rate, shownSeconds, toFrames, toSeconds } from "../core/time.ts";
import { inputEnd, positionIn } from "../core/time-map.ts";
import { isStill } from "../media/source.ts";
import type { OperationSpec } from "../operations/definition.ts";
import type { Measure, Supplies } from "./commands/command.ts";
import type { Effect, Span, StoredClip, Take } from "./stored.ts";
import type { Trim } from "./timeline.ts";

// A clip shows a window of its take: `frames` frames from `offset`. A trim or a split moves only the window,
// so every effect gives the pixels that it gave before.

/** Measures takes, and checks effects for them, on one canvas. */
export interface Ruler {
  readonly rate: Rate;
  measure(take: Take): Promise<Measure>;
  check(take: Take, effect: Effect): Promise<OperationSpec>;
}

/** Far above the error of the arithmetic here, and far below a frame. */
const EPSILON = 1e-7;

export function rulerFor(supplies: Supplies, rate: Rate): Ruler {
  return {
    rate,
    measure: (take) => supplies.measure(take, rate),
    check: (take, effect) => supplies.clipEffect(take, effect, rate),
  };
}

/** The clip showing `part`, in frames from its start. The part may reach beyond its ends, into its source. */
export async function showing(clip: StoredClip, part: Range, ruler: Ruler): Promise<StoredClip> {
  const offset = clip.offset ?? 0;
  const { frames } = await ruler.measure(clip.take);
  const headed = await grown(clip.take, "head", -(offset + part.from), clip, ruler);
  const tailed = await grown(
    headed.take,
    "tail",
    part.to > clip.frames ? offset + part.to - frames : 0,
    clip,
    ruler,
  );
  const shown = {
    ...clip,
    take: tailed.take,
    start: clip.start + part.from,
    frames: part.to - part.from,
    offset: Math.max(0, offset + part.from + headed.gained) || undefined,
    curves: movedCurves(clip.curves, (frame) => frame - part.from),
  };
  return isPlain(shown.take) && shown.frames > 0 ? cutToWindow(shown, ruler) : shown;
}

/** The clip with one more effect, which gets just what the clip shows. */
export async function withEffect(clip: StoredClip, spec: OperationSpec, ruler: Ruler): Promise<StoredClip> {
  const before = await ruler.measure(clip.take);
  const { kept, lead } = windowOf(clip, before, ruler.rate);
  const trim = trimOf(kept, before.strip);
  const effect = { spec: await ruler.check(clip.take, { spec, trim }), trim };
  const take = { ...clip.take, effects: [...clip.take.effects, effect] };
  const after = await ruler.measure(take);
  const change =
    toSeconds(after.strip.frames, after.strip.rate) - toSeconds(kept.to - kept.from, before.strip.rate);
  if (Math.abs(change) > EPSILON) return { ...clip, take, frames: after.frames, offset: undefined };
  return { ...clip, take, offset: offsetFor(lead, after, ruler.rate) };
}

/** The clip without one of its effects. It goes on showing the same part of its source. */
export async function withoutEffect(clip: StoredClip, index: number, ruler: Ruler): Promise<StoredClip> {
  const { take } = clip;
  const [earlier, later] = [take.effects.slice(0, index), take.effects.slice(index + 1)];
  const input = await ruler.measure({ ...take, effects: earlier });
  const output = await ruler.measure({ ...take, effects: take.effects.slice(0, index + 1) });
  const { head, tail } = take.effects[index]?.trim ?? { head: 0, tail: 0 };
  const seconds = ({ strip }: Measure): number => toSeconds(strip.frames, strip.rate);
  const [next, ...rest] = later;
  if (Math.abs(seconds(input) - head - tail - seconds(output)) < EPSILON) {
    const offset = (clip.offset ?? 0) + (next ? 0 : head * fpsOf(ruler.rate));
    const trim = { head: head + (next?.trim?.head ?? 0), tail: tail + (next?.trim?.tail ?? 0) };
    const effects = next ? [...earlier, { ...next, trim }, ...rest] : earlier;
    return showing({ ...clip, take: { ...take, effects }, offset: snapped(offset) }, wholeClip(clip), ruler);
  }
  // The effect changed the length, so trims made since then count other frames. They are found again in the source.
  const whole = await ruler.measure(take);
  const wasTrimmed = clip.frames !== whole.frames || later.some(({ trim }) => trim);
  const own = {
    from: toFrames(head, input.strip.rate),
    to: input.strip.frames - toFrames(tail, input.strip.rate),
  };
  const span = wasTrimmed ? shownSpan(clip, whole, ruler.rate) : undefined;
  const kept = (span && framesPlaying(span, input.strip)) ?? own;
  const scale = fpsOf(ruler.rate) / fpsOf(input.strip.rate);
  const window = {
    offset: Math.round(kept.from * scale),
    frames: Math.max(1, Math.round((kept.to - kept.from) * scale)),
  };
  let rebuilt = await showing(
    { ...clip, ...window, take: { ...take, effects: earlier } },
    wholeClip(window),
    ruler,
  );
  for (const { spec } of later) rebuilt = await withEffect(rebuilt, spec, ruler);
  return rebuilt;
}

/** The seconds of its source that a clip shows. A photo has none. */
export function shownSpan(clip: StoredClip, measure: Measure, rate: Rate): Span | undefined {
  const { kept } = windowOf(clip, measure, rate);
  const passages = passagesOf(measure.strip).filter(({ from, to }) => to > kept.from && from < kept.to);
  const [first, last] = [passages[0], passages.at(-1)];
  if (!first || !last || isStill(measure.source)) return undefined;
  return {
    start: positionIn(first, Math.max(first.from, kept.from)),
    end: positionIn(last, Math.min(last.to, kept.to)),
  };
}

/** How many seconds of a take's source pass in one second of it, at its ends. */
export function paceOf({ effects }: Take): number {
  return effects.reduce((pace, { spec }) => pace * speedOf(spec), 1);
}

function wholeClip({ frames }: Pick<StoredClip, "frames">): Range {
  return { from: 0, to: frames };
}

function isPlain({ effects, removed }: Take): boolean {
  return effects.length === 0 && removed.length === 0;
}

function passagesOf(strip: Strip): readonly Passage[] {
  return strip.seen().length > 0 ? strip.seen() : strip.heard();
}

function framesPlaying({ start, end }: Span, strip: Strip): Range | undefined {
  const frameAt = (seconds: number, passage: Passage): number =>
    Math.round(clamp(passage.from + (seconds - passage.at) / passage.speed, passage.from, passage.to));
  const moving = passagesOf(strip).filter((passage) => passage.speed > 0);
  const first = moving.find((passage) => inputEnd(passage) > start + EPSILON);
  const last = moving.findLast((passage) => passage.at < end - EPSILON);
  return first && last && { from: frameAt(start, first), to: frameAt(end, last) };
}

/** The frames of its take's strip that a clip needs, and how many seconds into them it starts. */
function windowOf(clip: StoredClip, { strip, phase }: Measure, rate: Rate): { kept: Range; lead: number } {
  const speed = fpsOf(strip.rate) / fpsOf(rate);
  const position = phase + (clip.offset ?? 0) * speed;
  // A clip that starts with its take keeps all of it, even where the canvas's grid skips the first frame.
  const from = clip.offset ? clamp(Math.floor(position + EPSILON), 0, strip.frames - 1) : 0;
  const to = clamp(Math.ceil(position + clip.frames * speed - EPSILON), from + 1, strip.frames);
  return { kept: { from, to }, lead: toSeconds(position - from, strip.rate) };
}

/** The offset at which a clip starts `lead` seconds into a take. */
function offsetFor(lead: number, { strip, phase }: Measure, rate: Rate): number | undefined {
  return snapped((lead - toSeconds(phase, strip.rate)) * fpsOf(rate));
}

function snapped(offset: number): number | undefined {
  return (Math.abs(offset - Math.round(offset)) < 1e-5 ? Math.round(offset) : offset) || undefined;
}

function trimOf({ from, to }: Range, { frames, rate }: Strip): Trim | undefined {
  return from > 0 || to < frames
    ? { head: toSeconds(from, rate), tail: toSeconds(frames - to, rate) }
    : undefined;
}

/** With nothing that depends on a take's ends, its range can be just what the clip shows. */
async function cutToWindow(clip: StoredClip, ruler: Ruler): Promise<StoredClip> {
  const before = await ruler.measure(clip.take);
  const { rate } = before.source;
  const { kept, lead } = windowOf(clip, before, ruler.rate);
  const first = isStill(before.source) ? -kept.from : toFrames(clip.take.start, rate);
  const take = {
    ...clip.take,
    start: toSeconds(first + kept.from, rate),
    end: toSeconds(first + kept.to, rate),
  };
  return { ...clip, take, offset: offsetFor(lead, await ruler.measure(take), ruler.rate) };
}

/** A take that is longer at one end by at least `frames` frames of the canvas, and by how many. */
async function grown(
  take: Take,
  edge: keyof Trim,
  frames: number,
  { id }: StoredClip,
  ruler: Ruler,
): Promise<{ take: Take; gained: number }> {
  if (frames < 0.5) return { take, gained: 0 };
  const before = await ruler.measure(take);
  let gained = 0;
  // Rounding on the way through the effects may cost a frame, which a second try makes up for.
  for (const spare of [0, 1]) {
    const seconds = toSeconds(frames, ruler.rate) + toSeconds(spare, before.strip.rate);
    const longer = lengthened(take, edge, seconds, before);
    gained = (await ruler.measure(longer)).frames - before.frames;
    if (gained > frames - 0.5) return { take: longer, gained };
  }
  const [value, limit] = [shownSeconds(frames, ruler.rate), shownSeconds(Math.max(0, gained), ruler.rate)];
  const message = `${id} needs ${value} s more at its ${edge === "head" ? "start" : "end"}, and its source has ${limit} s there. Ask for less.`;
  throw new Failure("segment_end_exceeds_source", message, { value, limit });
}

/** Gives back what trims took, from the last effect to the first, and then takes more of the source. */
function lengthened(take: Take, edge: keyof Trim, seconds: number, { source }: Measure): Take {
  let wanted = seconds;
  const effects = take.effects.toReversed().map(({ spec, trim }): Effect => {
    wanted *= speedOf(spec);
    const kept = edge === "head" ? delayed(spec, wanted) : spec;
    const returned = Math.min(wanted, trim?.[edge] ?? 0);
    wanted -= returned;
    return { spec: kept, trim: trim && { ...trim, [edge]: trim[edge] - returned } };
  });
  const more = toSeconds(toFrames(wanted, source.rate), source.rate);
  const longer = { ...take, effects: effects.reverse() };
  if (isStill(source)) return { ...longer, end: take.end + more };
  if (edge === "head") return { ...longer, start: Math.max(0, take.start - more) };
  return { ...longer, end: Math.min(take.end + more, toSeconds(source.frames, source.rate)) };
}

function speedOf({ op, speed, end_speed }: OperationSpec): number {
  return op === "speed_change" ? (Number(speed) + Number(end_speed ?? speed)) / 2 : 1;
}

/** An operation that stays with the same frames when `seconds` more come before them. */
function delayed(spec: OperationSpec, seconds: number): OperationSpec {
  const later = (time: unknown): unknown => (typeof time === "number" ? time + seconds : time);
  const { start, stop }: { start?: unknown; stop?: unknown } = Object(spec.window);
  return {
    ...spec,
    ...(spec.window !== undefined && { window: { start: later(start), stop: later(stop) } }),
    ...(spec.timestamp !== undefined && { timestamp: later(spec.timestamp) }),
  };
}
