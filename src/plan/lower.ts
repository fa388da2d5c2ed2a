import type { Library } from "../catalog/library.ts";
import { unknownScenes } from "../catalog/scenes.ts";
import { Findings } from "../core/findings.ts";
import { completeSize, nearestEven } from "../core/geometry.ts";
import { Failure } from "../core/problem.ts";
import { type Rate, rateFromFps } from "../core/time.ts";
import { readOperation, withinLimits } from "../operations/apply.ts";
import type { Resources } from "../operations/context.ts";
import { changes } from "../operations/registry.ts";
import type { Strip } from "../operations/strip/strip.ts";
import { Composer } from "../render/compose/composer.ts";
import {
  type Material,
  type Music,
  type OperationSpec,
  type Output,
  type Timeline,
  timelineFrames,
} from "../timeline/timeline.ts";
import { arrangeOverlays, arrangeSegments, type Resolved } from "./arrange.ts";
import { atRate, hasOwnRate, usualRate, usualSize } from "./canvas.ts";
import { concretePlan } from "./concrete.ts";
import { type Draft, readPlan } from "./read.ts";
import type { EditPlan, MusicBed, Overlay, PlanOutput, Segment, Selection } from "./schema.ts";
import { Selector } from "./select.ts";
import { syncCuts } from "./sync-cuts.ts";

/** A plan that is ready to render. */
export interface Lowered {
  timeline: Timeline;
  /** The finished programme. */
  strip: Strip;
  composer: Composer;
  quality: PlanOutput["quality"];
  /** The plan again, with its repairs made and nothing left to look up. */
  edit(): Promise<EditPlan>;
}

/** What operations may draw on during one call. */
export function resourcesOf(library: Library): Resources {
  return {
    ...library.shelves.workshop,
    task: library.task,
    locate: (path) => library.locate(path),
    transcriptOf: (source) => library.transcriptOf(source),
  };
}

/**
 * Reads, resolves, repairs and checks a plan, and lowers it to a timeline. Checking goes on past an error
 * wherever it can; the result is undefined if there is none to give, and usable only if there were no errors.
 */
export async function lowerPlan(
  library: Library,
  plan: unknown,
  findings: Findings,
): Promise<Lowered | undefined> {
  const draft = readPlan(plan, findings);
  if (!draft) return undefined;
  const resources = resourcesOf(library);
  const composer = new Composer(resources, findings);
  const output = lowerOutput(draft.output, findings);
  const { segments: selected, overlays: selectedOverlays } = await selectAll(library, draft, findings);
  const bed = draft.music;
  const music =
    bed &&
    (await findings.attempt({ location: "music_bed", field: "source" }, () => lowerMusic(library, bed)));

  const fixedRate = changes(draft.postOperations, "rate") ? undefined : output.rate;
  const rate = fixedRate ?? (await rateOf(selected, composer));
  const play = async <Part>(choice: Choice<Part> | undefined): Promise<Resolved<Part> | undefined> => {
    if (!choice) return undefined;
    const material = atRate(choice.material, rate);
    return { ...choice, material, strip: (await composer.material(material)).strip };
  };
  const asked = await inOrder(selected, play);
  const beat = bed?.sync_cuts &&
    music &&
    asked.every((segment) => segment !== undefined) && { music, rate, library, composer };
  const segments = beat ? await syncCuts(asked, beat) : asked;
  const overlays = (await inOrder(selectedOverlays, play)).filter((overlay) => overlay !== undefined);
  const resolved = segments.filter((segment) => segment !== undefined);
  if (resolved.length === 0) return void checkShapes(draft.postOperations, "post_operations", findings);

  const usual = usualSize(resolved);
  const canvas = { rate, size: changes(draft.postOperations, "size") ? usual : completeSize(output, usual) };
  const main = { clips: arrangeSegments(segments, canvas, output.fit, findings) };
  if (resolved.length < segments.length)
    return void checkShapes(draft.postOperations, "post_operations", findings);
  const base: Timeline = { canvas, tracks: [main], programme: draft.postOperations, music, output };
  const timeline = {
    ...base,
    tracks: [main, ...arrangeOverlays(overlays, rate, timelineFrames(base), findings)],
  };
  const programme = await composer.timeline(timeline);
  if (findings.errors.length === 0)
    await findings.attempt({ location: "output" }, () => withinLimits(programme.strip));
  return {
    timeline,
    strip: programme.strip,
    composer,
    quality: draft.output.quality,
    edit: () => concretePlan({ draft, timeline, overlays, programme, composer }),
  };
}

interface Choice<Part> {
  part: Part;
  material: Material;
}

async function selectAll(
  library: Library,
  draft: Draft,
  findings: Findings,
): Promise<{ segments: (Choice<Segment> | undefined)[]; overlays: (Choice<Overlay> | undefined)[] }> {
  const selector = new Selector(library, findings);
  // Files that are new to the cache are probed side by side; their faults are reported in order below.
  await Promise.allSettled(
    [...draft.segments, ...draft.overlays].map((part) => part?.source && library.open(part.source)),
  );
  const choose = <Part extends Selection>(
    parts: readonly (Part | undefined)[],
    list: string,
  ): Promise<(Choice<Part> | undefined)[]> =>
    inOrder(parts, async (part, index) => {
      const material = part && (await selector.select(part, `${list}[${index}]`));
      if (part && !material) checkShapes(part.operations, `${list}[${index}].operations`, findings);
      return part && material && { part, material };
    });
  const chosen = {
    segments: await choose(draft.segments, "segments"),
    overlays: await choose(draft.overlays, "overlays"),
  };
  if (selector.unknownIds.length > 0)
    findings.errors.unshift(unknownScenes(library, selector.unknownIds).problem);
  return chosen;
}

/** Photos take the rate that is found here, so they are tried out without reporting on them twice. */
async function rateOf(choices: readonly (Choice<Segment> | undefined)[], composer: Composer): Promise<Rate> {
  const trial = new Composer(composer.resources, new Findings());
  const timed = choices
    .flatMap((choice) => choice?.material ?? [])
    .filter((material) => hasOwnRate(material) || changes(material.operations, "rate"));
  const played = await inOrder(timed, async (material) => ({
    material,
    ...(await (hasOwnRate(material) ? composer : trial).material(material)),
  }));
  return usualRate(played);
}

function lowerOutput({ width, height, fps, fit, loudness }: PlanOutput, findings: Findings): Output {
  const even = (field: string, old: number | undefined): number | undefined => {
    if (old === undefined || old % 2 === 0) return old;
    const change = { location: "output", field, old, new: nearestEven(old) };
    return findings.repair(
      "odd_size",
      `${field} (${old}) must be even for H.264. Use ${change.new}.`,
      change,
    );
  };
  return {
    width: even("width", width),
    height: even("height", height),
    rate: fps ? rateFromFps(fps) : undefined,
    fit,
    loudness,
  };
}

async function lowerMusic(library: Library, bed: MusicBed): Promise<Music> {
  const source = await library.open(bed.source);
  if (!source.sound)
    throw new Failure("source_unreadable", `${source.path} has no sound. Name a file with music.`, {
      value: source.path,
    });
  const { gain, loop, duck = 0 } = bed;
  return {
    source,
    gain,
    loop,
    duck,
    fadeIn: bed.fade_in,
    fadeOut: bed.fade_out,
    duckAttack: bed.duck_attack,
    duckRelease: bed.duck_release,
  };
}

/** For operations that have no clip to be tried on. */
function checkShapes(specs: readonly OperationSpec[], list: string, findings: Findings): void {
  for (const [index, spec] of specs.entries()) readOperation(spec, `${list}[${index}]`, findings);
}

/** Maps one item at a time, so that findings come in the plan's order. */
async function inOrder<T, U>(items: readonly T[], map: (item: T, index: number) => Promise<U>): Promise<U[]> {
  const mapped: U[] = [];
  for (const [index, item] of items.entries()) mapped.push(await map(item, index));
  return mapped;
}
