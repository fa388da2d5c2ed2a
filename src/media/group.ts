import { clamp, sum } from "../core/numbers.ts";
import type { Turn } from "../core/speakers.ts";
import { fpsOf, type Interval, type Range, type Rate, toFrames, toSeconds } from "../core/time.ts";
import type { Piece } from "../core/time-map.ts";
import { type Media, NOMINAL_RATE, type Pickup, type Source } from "./source.ts";

/** Cameras and recorders on one clock. A source that has one plays as a single file. */
export interface Group<File = Source> {
  readonly members: readonly Member<File>[];
  /** Who speaks when, in order of their starts. They overlap in crosstalk. Empty if the levels do not tell. */
  readonly turns: readonly Turn[];
  /** If they fit no camera, once it is analysed: the turns of its transcript. Both name speakers as the members do. */
  readonly transcribedTurns?: readonly Turn[];
}

/** Where a file lies on another clock. */
export interface Alignment {
  /** The other clock's time at the file's zero. */
  readonly offset: number;
  /** By what fraction the file's clock is faster. */
  readonly drift: number;
}

/** A file, or one part of a file that was paused. It runs from `start` to `end` on the group's clock. */
export interface Member<File = Source> extends Alignment, Interval {
  readonly file: File;
  /** Whom it shows, or hears best. A camera without one is a wide shot. */
  readonly speaker: string | null;
  /** Set if its channels play as personal microphones: whose each is. */
  readonly channelSpeakers?: readonly (string | null)[];
  /** Null if its sound is never played. */
  readonly microphone: Microphone | null;
}

export interface Microphone extends Pickup {
  /** When it is in the mix, on the group's clock. */
  readonly plays: readonly Interval[];
}

export function fileTime({ offset, drift }: Alignment, groupTime: number): number {
  return (groupTime - offset) * (1 + drift);
}

export function groupTime({ offset, drift }: Alignment, fileTime: number): number {
  return offset + fileTime / (1 + drift);
}

export function heardSeconds({ microphone }: Member): number {
  return sum((microphone?.plays ?? []).map(({ start, end }) => end - start));
}

export function camerasOf({ members }: Group): Member[] {
  return members.filter(({ file }) => file.picture);
}

/** Whether the levels tell when somebody speaks whom a camera shows. */
export function followsSpeakers(group: Group): boolean {
  return camerasOf(group).some(({ speaker }) => group.turns.some((turn) => turn.speaker === speaker));
}

/**
 * Maps frames of a group to a member's frames, which are counted at `own`. Each piece plays at its natural speed,
 * so that it can be copied and exported as it is, and drift is made up a frame at a time between pieces.
 */
export function memberMap(member: Alignment, range: Range, rate: Rate, own: Rate): Piece[] {
  const speed = fpsOf(own) / fpsOf(rate);
  const slipAt = (frame: number): number =>
    Math.round(fileTime(member, toSeconds(frame, rate)) * fpsOf(own) - frame * speed);
  const pieces: Piece[] = [];
  for (let from = range.from; from < range.to; ) {
    const slip = slipAt(from);
    let to = from + 1;
    if (slipAt(range.to - 1) === slip) to = range.to;
    while (to < range.to && slipAt(to) === slip) to++;
    pieces.push({ from, to, at: from * speed + slip, speed });
    from = to;
  }
  return pieces;
}

/** The file and the frame that stand for a source's frame. For a group, that is a camera which runs then or soonest. */
export function storedFrame(source: Source, frame: number): { file: Source; frame: number } {
  const time = toSeconds(frame, source.rate);
  const distance = ({ start, end }: Member): number => Math.max(0, start - time, time - end);
  const [camera] = source.group ? camerasOf(source.group).sort((a, b) => distance(a) - distance(b)) : [];
  if (!camera) return { file: source, frame };
  const { file } = camera;
  return { file, frame: clamp(toFrames(fileTime(camera, time), file.rate), 0, file.frames - 1) };
}

/** What a group is as a file. It has the shape and the rate of the camera that runs longest. */
export function groupMedia(group: Group): Media {
  const [camera] = camerasOf(group).sort((a, b) => b.end - b.start - (a.end - a.start));
  const { picture = null, rate = NOMINAL_RATE } = camera?.file ?? {};
  const frames = Math.max(1, toFrames(Math.max(...group.members.map(({ end }) => end)), rate));
  const heard = group.members.find(({ microphone }) => microphone)?.file.sound;
  const mix = { kind: "layout" } as const;
  const sound = heard && { ...heard, stream: 0, streams: [0], channels: 2, layout: "stereo", mix, gaps: [] };
  return {
    container: "group",
    recordings: [],
    zero: 0,
    duration: toSeconds(frames, rate),
    rate,
    frames,
    picture: picture && { ...picture, transparent: false, projection: null },
    sound: sound ?? null,
    soundTracks: sound ? [sound] : [],
    capturedAt: camera?.file.capturedAt ?? null,
    timecode: null,
    notes: [],
    group,
  };
}
