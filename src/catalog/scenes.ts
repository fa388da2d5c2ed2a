import type { Shot } from "../analysis/shots/index.ts";
import { Failure } from "../core/problem.ts";
import { type Range, toFrames } from "../core/time.ts";
import { isStill, type Source } from "../media/source.ts";
import type { Footage } from "../project/footage.ts";
import { changed, type Library } from "./library.ts";

/** Frames of a source that an id names. */
export interface Scene extends Range {
  id: string;
  source: Source;
  /** The shot that it is, or, for a passage of speech, the one that its middle is in. */
  shot: Shot;
  /** For a passage of speech: its word indices, both included. */
  words?: { from: number; to: number };
}

/** How long a photo is shown unless a plan says otherwise. */
export const STILL_SECONDS = 3;

/** `STEM#3` is a shot; `STEM#w120-185` is a passage of speech. */
const SCENE_ID = /^(?<label>.+)#(?:(?<index>0|[1-9]\d*)|w(?<from>\d+)-(?<to>\d+))$/s;

export function shotScene(label: string, source: Source, shot: Shot, index: number): Scene {
  const to = isStill(source) ? toFrames(STILL_SECONDS, source.rate) : shot.to;
  return { id: `${label}#${index}`, source, shot, from: shot.from, to };
}

export function speechScene(
  library: Library,
  label: string,
  source: Source,
  from: number,
  to: number,
): Scene | undefined {
  const { words, firstWord } = library.shelves.project.transcripts.holding(source, from);
  const [first, last] = [words[from - firstWord], words[to - firstWord]];
  if (!first || !last || to < from) return undefined;
  const range = { from: toFrames(first.start, source.rate), to: toFrames(last.end, source.rate) };
  const keyframe = Math.min((range.from + range.to) >> 1, source.frames - 1);
  const shot = library.shotsOf(source).findLast((candidate) => candidate.from <= keyframe);
  return shot && { id: `${label}#w${from}-${to}`, source, shot, ...range, words: { from, to } };
}

/** The scene with an id, or undefined if the working set has none. Fails if its file is not as it was. */
export async function findScene(library: Library, id: string): Promise<Scene | undefined> {
  const { label = "", index, from, to } = SCENE_ID.exec(id.trim())?.groups ?? {};
  const footage = usableFootage(library, label);
  if (!footage) return undefined;
  const source = await library.sourceOf(footage);
  if (index === undefined) return speechScene(library, label, source, Number(from), Number(to));
  const shot = library.shotsOf(source)[Number(index)];
  return shot && shotScene(label, source, shot, Number(index));
}

function usableFootage(library: Library, label: string): Footage | undefined {
  const working = library.working();
  const footage =
    working.find((candidate) => candidate.label === label) ?? library.shelves.project.footage.labelled(label);
  if (!footage || working.some(({ fingerprint }) => fingerprint === footage.fingerprint)) return footage;
  if (working.some(({ path }) => path === footage.path)) throw changed(footage.path);
  return undefined;
}

/** Says which ids are unknown, and what each was probably meant to be. */
export function unknownScenes(library: Library, ids: readonly string[]): Failure {
  const value = [...new Set(ids)].sort();
  const hints = new Set(value.slice(0, 20).map((id) => hintFor(library, id)));
  return new Failure(
    "unknown_scene_ids",
    `Unknown scene ids: ${value.slice(0, 20).join(", ")}. ${[...hints].join(" ")}`,
    { value },
  );
}

function hintFor(library: Library, id: string): string {
  const { footage: store } = library.shelves.project;
  const footage = store.labelled(id.includes("#") ? id.slice(0, id.lastIndexOf("#")) : id);
  if (!footage)
    return library.working().length > 0
      ? "Take ids from build_catalog."
      : "Call analyze_video first, then build_catalog.";
  if (!library.working().some(({ fingerprint }) => fingerprint === footage.fingerprint)) {
    return `${id} is from ${footage.path}, which is not in the working set: call analyze_video on it if it is the footage you mean.`;
  }
  const last = (store.scenes(footage.fingerprint)?.shots.length ?? 1) - 1;
  return `${footage.path} has scenes ${footage.label}#0 to ${footage.label}#${last}.`;
}
