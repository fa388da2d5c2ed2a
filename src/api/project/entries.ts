import type { Curves } from "../../compose/placement.ts";
import type { Box, Fit } from "../../core/geometry.ts";
import { memo } from "../../core/memo.ts";
import { roundTo } from "../../core/numbers.ts";
import { type Rate, shownFps, shownSeconds } from "../../core/time.ts";
import type { OperationSpec } from "../../operations/definition.ts";
import type { Caption, StoredClip, StoredTimeline } from "../../timeline/stored.ts";

// The parts of a timeline as replies give them, in the words of the commands. What is as usual is left out.

export interface ClipEntry {
  id: string;
  track: number;
  start_time: number;
  duration: number;
  asset_id: string;
  source_start?: number | undefined;
  source_end?: number | undefined;
  effects: EffectEntry[];
  transition?: { transition: string; duration: number; audio: boolean } | undefined;
  volume?: number | undefined;
  mute?: boolean | undefined;
  fit?: Fit | undefined;
  region?: Box | undefined;
  lead?: number | undefined;
  lag?: number | undefined;
  keyframes?: object[] | undefined;
}

export interface EffectEntry {
  effect: string;
  params: object;
}

export interface CaptionEntry {
  id: string;
  text: unknown;
  start_time: number;
  duration: number;
}

export interface CanvasEntry {
  width: number;
  height: number;
  fps: number;
  fit: Fit;
  loudness: number | undefined;
}

export function clipEntry(clip: StoredClip, track: number, rate: Rate): ClipEntry {
  const { id, take, transition, soundLead, soundLag } = clip;
  const seconds = (frames: number): number => shownSeconds(frames, rate);
  const fades = Object.entries({ fade_in: clip.fadeIn, fade_out: clip.fadeOut }).flatMap(([effect, fade]) =>
    fade
      ? { effect, params: { duration: seconds(fade.frames - (fade.beyond ?? 0)), curve: fade.curve } }
      : [],
  );
  return {
    id,
    track,
    start_time: seconds(clip.start),
    duration: seconds(clip.frames),
    asset_id: take.asset,
    effects: [...take.effects.map(({ spec }) => effectEntry(spec)), ...fades],
    transition: transition && {
      transition: transition.type,
      duration: seconds(transition.frames),
      audio: transition.audio,
    },
    volume: clip.volume === 1 ? undefined : clip.volume,
    mute: clip.muted || undefined,
    fit: clip.fit,
    region: clip.region,
    lead: soundLead ? seconds(soundLead) : undefined,
    lag: soundLag ? seconds(soundLag) : undefined,
    keyframes: clip.curves && keyframeEntries(clip.curves, rate),
  };
}

export function effectEntry({ op, ...params }: OperationSpec): EffectEntry {
  return { effect: op, params };
}

export function captionEntry({ id, start, end, spec: { op: _, text, ...look } }: Caption): CaptionEntry {
  return { id, text, start_time: roundTo(start, 3), duration: roundTo(end - start, 3), ...look };
}

export function canvasEntry({ canvas, output }: StoredTimeline): CanvasEntry {
  return { ...canvas.size, fps: shownFps(canvas.rate), fit: output.fit, loudness: output.loudness };
}

function keyframeEntries({ x = [], y = [], ...others }: Curves, rate: Rate): object[] {
  const entries = new Map<string, { time: number } & Record<string, unknown>>();
  const position = x.map((keyframe, index) => ({ ...keyframe, value: [keyframe.value, y[index]?.value] }));
  for (const [property, curve] of Object.entries({ position, ...others })) {
    for (const { frame, easing, value } of curve) {
      const blank = { time: shownSeconds(frame, rate), easing: easing === "linear" ? undefined : easing };
      memo(entries, `${frame} ${easing}`, () => blank)[property] = value;
    }
  }
  return [...entries.values()].sort((a, b) => a.time - b.time);
}
