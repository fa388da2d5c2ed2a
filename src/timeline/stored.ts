import type { Fit } from "../core/geometry.ts";
import { makeRate } from "../core/time.ts";
import type { OperationSpec } from "../operations/definition.ts";
import type { Clip, Music, Timeline, Trim } from "./timeline.ts";

/** A project's timeline as it is kept and edited: plain JSON that names assets where a Timeline has sources. */
export interface StoredTimeline extends Pick<Timeline, "canvas" | "programme" | "output"> {
  /** What of the canvas still waits for the first video to decide it. */
  readonly undecided: { readonly size: boolean | "from_photo"; readonly rate: boolean };
  /** Track 1, the lowest, comes first. */
  readonly tracks: readonly StoredTrack[];
  /** Drawn over the finished programme. */
  readonly captions: readonly Caption[];
  readonly music?: StoredMusic;
  /** The quality that a loaded plan asked for. */
  readonly quality?: "draft" | "standard" | "high";
  /** How many ids of each kind have been given out. */
  readonly issued: { readonly clip: number; readonly caption: number };
}

export interface StoredTrack {
  readonly clips: readonly StoredClip[];
  readonly volume: number;
  readonly muted: boolean;
}

export interface StoredClip extends Omit<Clip, "material" | "fit"> {
  readonly id: string;
  readonly take: Take;
  /** Default: the output's. */
  readonly fit?: Fit;
  readonly muted?: boolean;
}

/** Seconds on a source's clock, which stay true whatever the canvas's rate becomes. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A clip's material. */
export interface Take extends Span {
  readonly asset: string;
  readonly audioTrack?: number;
  readonly removed: readonly Span[];
  readonly effects: readonly Effect[];
}

export interface Effect {
  readonly spec: OperationSpec;
  /** What had been trimmed off the clip when the effect was added. */
  readonly trim?: Trim;
}

export interface Caption extends Span {
  readonly id: string;
  /** A text_overlay, without its window. */
  readonly spec: OperationSpec;
}

export interface StoredMusic extends Omit<Music, "source"> {
  readonly asset: string;
}

export const EMPTY_TRACK: StoredTrack = { clips: [], volume: 1, muted: false };

export const EMPTY_TIMELINE: StoredTimeline = {
  canvas: { size: { width: 1920, height: 1080 }, rate: makeRate(30) },
  undecided: { size: true, rate: true },
  tracks: [],
  captions: [],
  programme: [],
  output: { fit: "contain" },
  issued: { clip: 0, caption: 0 },
};

export function nextId({ issued }: StoredTimeline, kind: keyof StoredTimeline["issued"]): string {
  return `${kind}_${String(issued[kind] + 1).padStart(3, "0")}`;
}

/** A new id, and the timeline that has given it out. */
export function issue(
  timeline: StoredTimeline,
  kind: keyof StoredTimeline["issued"],
): [string, StoredTimeline] {
  const issued = { ...timeline.issued, [kind]: timeline.issued[kind] + 1 };
  return [nextId(timeline, kind), { ...timeline, issued }];
}

export function captionOperation({ spec, start, end }: Caption): OperationSpec {
  return { ...spec, window: { start, stop: end } };
}
