import { shownFps, shownSeconds } from "../core/time.ts";
import { chosenTrack } from "../media/source.ts";
import type { Composed, Composer } from "../render/compose/composer.ts";
import type { Material, Timeline } from "../timeline/timeline.ts";
import type { Resolved } from "./arrange.ts";
import type { Draft } from "./read.ts";
import type { EditPlan, Overlay, Selection } from "./schema.ts";

interface Lowering {
  draft: Draft;
  timeline: Timeline;
  overlays: readonly Resolved<Overlay>[];
  programme: Composed;
  composer: Composer;
}

/** The plan that a timeline came from, with its repairs made and with paths and times in place of ids. */
export async function concretePlan({
  draft,
  timeline,
  overlays,
  programme,
  composer,
}: Lowering): Promise<EditPlan> {
  const selection = async (material: Material): Promise<Selection> => {
    const { source, range, removed } = material;
    const time = (frame: number): number => shownSeconds(frame, source.rate);
    return {
      source: source.path,
      start: time(range.from),
      end: time(range.to),
      ...(removed.length > 0 && {
        remove: removed.map(({ from, to }) => ({ start: time(from), end: time(to) })),
      }),
      ...(source.soundTracks.length > 1 && { audio_track: chosenTrack(source) }),
      operations: (await composer.material(material)).operations,
    };
  };
  const segments = (timeline.tracks[0]?.clips ?? []).map(async ({ material, transition }) => ({
    ...(await selection(material)),
    ...(transition && {
      transition_in: {
        type: transition.type,
        duration: shownSeconds(transition.frames, timeline.canvas.rate),
        audio: transition.audio,
      },
    }),
  }));
  const laidOver = overlays.map(async ({ material, part: { at, region, fit, volume } }) => ({
    ...(await selection(material)),
    at,
    region,
    fit,
    volume,
  }));
  return {
    segments: await Promise.all(segments),
    ...(overlays.length > 0 && { overlays: await Promise.all(laidOver) }),
    post_operations: programme.operations,
    ...(draft.music &&
      timeline.music && { music_bed: { ...draft.music, source: timeline.music.source.path } }),
    output: { ...draft.output, ...programme.strip.size, fps: shownFps(programme.strip.rate) },
  };
}
