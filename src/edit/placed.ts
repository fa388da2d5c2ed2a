import type { Passage, Strip } from "../compose/strip.ts";
import { patched } from "../core/patched.ts";
import type { Clip, Track } from "./edit.ts";

/** The multiplier for a clip's sound on its track. `usual` is for a clip whose volume has not been set. */
export function volumeOf(clip: Clip, track: Track, usual = 1): number {
  return clip.muted || track.muted ? 0 : (clip.volume ?? usual) * track.volume;
}

/** The same strip, with each of its passages marked with its clip's id and role. */
export function labelled<T extends Strip>(strip: T, { id, content }: Clip): T {
  const label = (passage: Passage): Passage => patched(passage, { clip: id, role: content.sound?.role });
  return { ...strip, seen: () => strip.seen().map(label), heard: () => strip.heard().map(label) };
}
