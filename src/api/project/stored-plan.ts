import type { Library } from "../../catalog/library.ts";
import type { OperationSpec } from "../../operations/definition.ts";
import { EMPTY_TRACK, issue, type StoredClip, type StoredTimeline } from "../../timeline/stored.ts";
import type { Music } from "../../timeline/timeline.ts";
import type { MediaPool, Programme } from "./media-pool.ts";

/** The fields in which operations name files. */
const PATH_FIELDS = ["source", "font_filename"];

/** A lowered plan as a stored timeline, which takes the place of `before`. */
export async function storedPlan(
  { timeline, composer, quality }: Programme,
  before: StoredTimeline,
  pool: MediaPool,
): Promise<StoredTimeline> {
  const { canvas, output, music } = timeline;
  const storable = (specs: readonly OperationSpec[]): Promise<OperationSpec[]> =>
    Promise.all(specs.map((spec) => withWholePaths(spec, pool.library)));
  const storedMusic = ({ source, ...bed }: Music): StoredTimeline["music"] => ({
    ...bed,
    asset: pool.adopt(source),
  });
  let stored: StoredTimeline = {
    canvas,
    undecided: { size: false, rate: false },
    tracks: [],
    captions: [],
    programme: await storable(timeline.programme),
    music: music && storedMusic(music),
    output,
    quality,
    issued: before.issued,
  };
  for (const track of timeline.tracks) {
    const clips: StoredClip[] = [];
    for (const { material, fit, ...clip } of track.clips) {
      const [id, next] = issue(stored, "clip");
      const operations = await storable((await composer.material(material)).operations);
      const followsOutput = stored.tracks.length === 0 && fit === output.fit;
      clips.push({
        ...clip,
        id,
        take: pool.takeOf({ ...material, operations }),
        fit: followsOutput ? undefined : fit,
      });
      stored = next;
    }
    stored = { ...stored, tracks: [...stored.tracks, { ...EMPTY_TRACK, clips }] };
  }
  return stored;
}

/** A stored operation must find its files whichever folder the next server starts in. */
export async function withWholePaths(spec: OperationSpec, library: Library): Promise<OperationSpec> {
  let whole = spec;
  for (const field of PATH_FIELDS) {
    const path = spec[field];
    if (typeof path === "string") whole = { ...whole, [field]: await library.locate(path) };
  }
  return whole;
}
