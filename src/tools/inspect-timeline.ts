import { clipRange } from "../compose/placement.ts";
import { BUDGET, tokensIn } from "../core/budget.ts";
import { Findings } from "../core/findings.ts";
import type { Problem } from "../core/problem.ts";
import type { Interval } from "../core/time.ts";
import { shownSeconds, without } from "../core/time.ts";
import { Composer } from "../edit/composer.ts";
import type { Clip, Edit, TrackId } from "../edit/edit.ts";
import { assetsOf, clipsOf, EMPTY_TRACK, nextId, tracksFrames } from "../edit/edit.ts";
import type { CanvasEntry, CaptionEntry, ClipEntry, EffectEntry, MarkerEntry } from "../edit/entries.ts";
import {
  canvasEntry,
  captionEntry,
  clipEntry,
  isBed,
  markerEntry,
  musicEntry,
  programmeEffectEntries,
} from "../edit/entries.ts";
import { musicVolume } from "../edit/music.ts";
import type { Prediction } from "../edit/prediction.ts";
import { predict } from "../edit/prediction.ts";
import { checkAssets, composeProgramme } from "../edit/programme.ts";
import { readEdit } from "../edit/stored.ts";
import { cursor } from "./shared/fields.ts";
import { defineTool } from "./shared/tool.ts";

export interface TimelineView {
  revision: number;
  duration: number;
  canvas: CanvasEntry;
  clip_count: number;
  /** This page's, in order of time. */
  clips: ClipEntry[];
  captions: CaptionEntry[];
  markers: MarkerEntry[];
  /** Where no track has a picture, so that the screen is black. */
  gaps: Interval[];
  /** On the whole programme. */
  effects: EffectEntry[];
  /** What those effects make of the tracks, if there are any. */
  output: Prediction | undefined;
  music: object | undefined;
  next_clip_id: string;
  /** Null on the last page. */
  next_cursor: number | null;
  /** Assets that are missing or have changed, each with its clips. */
  warnings: Problem[];
}

/** One thing on a page. */
type Item = { clip?: ClipEntry; caption?: CaptionEntry; marker?: MarkerEntry; gap?: Interval };

const PAGE_TOKENS = BUDGET.tokens - 3000;
const MOST_CLIPS_NAMED = 20;

/** A page of the timeline's clips, captions, markers and gaps, with its revision. */
export const inspectTimeline = defineTool({
  name: "inspect_timeline",
  title: "Inspect the timeline",
  description:
    "The timeline's revision, its clips, captions and markers in order of time, its gaps (no picture), and any missing media.",
  group: "projects",
  inProject: true,
  job: {},
  effect: "reads",
  input: { cursor },
  async run({ cursor = 0 }, context): Promise<TimelineView> {
    const { revision, edit } = readEdit(context);
    const { canvas, effects } = edit;
    const composer = new Composer(context);
    const findings = new Findings();
    await checkAssets(edit, composer, findings);
    const clips = clipsOf(edit).filter(({ clip }) => !isBed(clip));
    const items = itemsOf(edit, clips, composer);
    const page: Item[] = [];
    let tokens = 0;
    for (const { entry } of items.slice(cursor)) {
      const item = await entry();
      tokens += tokensIn(item);
      if (tokens > PAGE_TOKENS && page.length > 0) break;
      page.push(item);
    }
    // Text and music change nothing of the programme's size, length or other sound.
    const bare = { ...edit, captions: [], music: EMPTY_TRACK };
    const bed = edit.music.clips.find(isBed);
    const needsProgramme = effects.length > 0 || (bed && bed.volume === undefined);
    const strip = needsProgramme
      ? (await composeProgramme(bare, composer, new Findings()))?.strip
      : undefined;
    const bedVolume = bed?.volume ?? (bed && strip && (await musicVolume(bed, bare, strip, context)));
    const next = cursor + page.length;
    return {
      revision,
      duration: shownSeconds(tracksFrames(edit), canvas.rate),
      canvas: canvasEntry(edit),
      clip_count: clips.length,
      clips: page.flatMap(({ clip }) => clip ?? []),
      captions: page.flatMap(({ caption }) => caption ?? []),
      markers: page.flatMap(({ marker }) => marker ?? []),
      gaps: page.flatMap(({ gap }) => gap ?? []),
      effects: effects.flatMap(programmeEffectEntries),
      output: strip && effects.length > 0 ? predict(strip) : undefined,
      music: bed && musicEntry(bed, bedVolume, edit),
      next_clip_id: nextId(edit, "clip"),
      next_cursor: next < items.length ? next : null,
      warnings: findings.errors.map((fault) => {
        const users = clips
          .filter(({ clip }) => assetsOf(clip.content).includes(fault.location ?? ""))
          .map(({ clip }) => clip.id);
        return { ...fault, detail: { clips: users.slice(0, MOST_CLIPS_NAMED), clip_count: users.length } };
      }),
    };
  },
});

/** All that lies on a timeline, in order of time. A clip is described only once it is known to be on the page. */
function itemsOf(
  edit: Edit,
  clips: readonly { clip: Clip; track: TrackId }[],
  composer: Composer,
): { time: number; entry(): Item | Promise<Item> }[] {
  const seconds = (frames: number): number => shownSeconds(frames, edit.canvas.rate);
  const pictures = clips.filter(({ clip }) => clip.content.picture).map(({ clip }) => clipRange(clip));
  return [
    ...clips.map(({ clip, track }) => ({
      time: seconds(clip.start),
      entry: async () => ({ clip: await clipEntry(clip, track, edit, composer) }),
    })),
    ...edit.captions.map((caption) => ({
      time: caption.start,
      entry: () => ({ caption: captionEntry(caption) }),
    })),
    ...edit.markers.map((marker) => ({ time: marker.time, entry: () => ({ marker: markerEntry(marker) }) })),
    ...without({ from: 0, to: tracksFrames(edit) }, pictures).map(({ from, to }) => ({
      time: seconds(from),
      entry: () => ({ gap: { start: seconds(from), end: seconds(to) } }),
    })),
  ].sort((a, b) => a.time - b.time);
}
