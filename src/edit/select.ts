import { z } from "zod";
import { keptWords, removedWords } from "../analysis/voice/word-cuts.ts";
import { findScene, unknownScenes } from "../catalog/scenes.ts";
import type { Findings } from "../core/findings.ts";
import { LIMITS } from "../core/limits.ts";
import { Failure } from "../core/problem.ts";
import type { Range } from "../core/time.ts";
import { makeRate, overlap, toInterval, toRange, without } from "../core/time.ts";
import type { Source } from "../media/source.ts";
import { chosenTrack, isStill } from "../media/source.ts";
import { colour, seconds } from "../operations/fields.ts";
import { wordIndex, wordRange } from "../operations/speech/word-range.ts";
import type { ProjectContext } from "../project/context.ts";
import { cameraFields, withCamera } from "./cameras.ts";
import { type Content, ROLES } from "./edit.ts";
import { missesScene, rangeOf, type Times } from "./select-times.ts";
import { wordFrames } from "./words.ts";

const parts = z
  .array(
    z.strictObject({
      start: seconds.optional(),
      end: seconds.optional(),
      from: wordIndex.optional(),
      to: wordIndex.optional(),
    }),
  )
  .max(LIMITS.segments)
  .optional();

/** What a plan's segments and `add_clip` share for choosing footage. */
export const selectionFields = {
  color: colour.optional().describe("In place of footage: a plain card, for duration."),
  words: wordRange
    .optional()
    .describe(
      "In place of start and end: word indices from get_transcript, both included. Cuts land in the quiet.",
    ),
  remove: parts.describe("Ranges to drop: {start, end} on the source's clock, or word indices {from, to}."),
  keep: parts.describe("Ranges, as in remove, that no automatic cut may take."),
  ...cameraFields,
  audio_track: z.int().min(0).optional().describe("Which of several audio tracks, from 0."),
  role: z
    .enum(ROLES)
    .optional()
    .describe("Of its sound. Only a voice (the default) is subtitled and ducked under."),
};

/** Some footage, named by one of a scene, a path, an asset and a colour. */
export interface Selection extends Times, z.output<z.ZodObject<typeof selectionFields>> {
  scene_id?: string | undefined;
  source?: string | undefined;
  asset_id?: string | undefined;
}

export interface Selected {
  content: Content;
  endsOnWord: true | undefined;
}

/** The content that a selection names, without effects. Repairs and warnings go to `findings`, under `location`. */
export async function select(
  selection: Selection,
  context: ProjectContext,
  location: string,
  findings: Findings,
): Promise<Selected> {
  const { media } = context;
  const { scene_id, source: path, asset_id, color, audio_track, words, role = "voice" } = selection;
  const named = Object.entries({ scene_id, source: path, asset_id, color }).filter(
    ([, value]) => value !== undefined,
  );
  const [[first] = [], [second] = []] = named;
  if (second) throw misshapen(second, `Give ${first} or ${second}, not both.`);
  if (color) {
    const interval = toInterval(
      rangeOf(selection, undefined, FINE_RATE, undefined, location, findings),
      FINE_RATE,
    );
    return { content: { picture: { color }, ...interval, removed: [], effects: [] }, endsOnWord: undefined };
  }

  const scene = scene_id === undefined ? undefined : await findScene(context, scene_id);
  if (scene_id !== undefined && !scene) throw unknownScenes(context, [scene_id]);
  const opening = asset_id === undefined ? path && media.open(path) : media.openAsset(asset_id);
  const file = scene?.source ?? (await opening);
  if (!file)
    throw misshapen("scene_id", "A segment needs a scene_id from build_catalog, a source path or a color.");
  const source = media.onTrack(file, audio_track);
  const isTimed = [selection.start, selection.end, selection.duration].some((time) => time !== undefined);
  if (words && isTimed) throw misshapen("words", "Give words, or start and end, not both.");
  const spoken = words ?? (isTimed ? undefined : scene?.words);
  const range = spoken
    ? await wordFrames(keptWords, source, spoken, context)
    : rangeOf(selection, source, source.rate, scene, location, findings);
  if (scene && !isStill(source) && !overlap(range, scene))
    throw missesScene(range, scene, words ? "words" : "start");

  const partsOf = async (list: "remove" | "keep"): Promise<Range[]> => {
    const found: Range[] = [];
    for (const [index, part] of (selection[list] ?? []).entries()) {
      const field = `${list}[${index}]`;
      const inside = overlap(await partFrames(part, field, list === "remove", source, context), range);
      const message = `${field} holds no frame of the segment. Its times are on the source's clock.`;
      if (inside) found.push(inside);
      else
        findings.warn(list === "remove" ? "nothing_removed" : "nothing_kept", message, { location, field });
    }
    return found;
  };
  const [removed, keep] = [await partsOf("remove"), await partsOf("keep")];
  if (without(range, removed).length === 0) {
    const message = "remove leaves nothing of the segment. Remove less, or drop the segment.";
    throw new Failure("degenerate_duration", message, { field: "remove" });
  }
  const asset = asset_id ?? media.adopt(source);
  const content: Content = {
    picture: source.picture ? { asset } : undefined,
    sound: source.sound ? { asset, track: chosenTrack(source), role } : undefined,
    ...toInterval(range, source.rate),
    removed: removed.map((part) => toInterval(part, source.rate)),
    keep: keep.length > 0 ? keep.map((part) => toInterval(part, source.rate)) : undefined,
    effects: [],
  };
  return {
    content: await withCamera(content, selection, media, findings, location),
    endsOnWord: spoken && true,
  };
}

/** A card has no frames of its own, so its times are kept to the millisecond until it is on a canvas. */
const FINE_RATE = makeRate(1000);

async function partFrames(
  { start, end, from, to }: NonNullable<Selection["remove"]>[number],
  field: string,
  isRemoved: boolean,
  source: Source,
  context: ProjectContext,
): Promise<Range> {
  if (from !== undefined && to !== undefined && start === undefined && end === undefined)
    return wordFrames(isRemoved ? removedWords : keptWords, source, { from, to }, context);
  if (start === undefined || end === undefined || from !== undefined || to !== undefined)
    throw misshapen(field, `${field} must be {start, end} in seconds or {from, to} in words.`);
  if (end >= start) return toRange({ start, end }, source.rate);
  throw new Failure("segment_range", `${field} ends before it starts. Swap the two.`, {
    field,
    value: end,
    limit: start,
  });
}

function misshapen(field: string, message: string): Failure {
  return new Failure("schema_invalid", message, { field });
}
