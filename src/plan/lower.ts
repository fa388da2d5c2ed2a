import type { Library } from "../catalog/library.ts";
import type { Strip } from "../compose/strip.ts";
import type { Findings } from "../core/findings.ts";
import { completeSize, nearestEven } from "../core/geometry.ts";
import { Failure } from "../core/problem.ts";
import { rateFromFps } from "../core/time.ts";
import { withinLimits } from "../operations/apply.ts";
import type { Resources } from "../operations/context.ts";
import { changes } from "../operations/registry.ts";
import { Composer } from "../render/compose/composer.ts";
import { type Music, type Output, type Timeline, timelineFrames } from "../timeline/timeline.ts";
import { arrangeOverlays, arrangeSegments } from "./arrange.ts";
import { usualSize } from "./canvas.ts";
import { concretePlan } from "./concrete.ts";
import { readPlan } from "./read.ts";
import { checkShapes, resolve } from "./resolve.ts";
import type { EditPlan, MusicBed, PlanOutput } from "./schema.ts";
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
    runtime: library.shelves.runtime,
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
  const composer = new Composer(resourcesOf(library), findings);
  const output = lowerOutput(draft.output, findings);
  const fixedRate = changes(draft.postOperations, "rate") ? undefined : output.rate;
  const { rate, overlays, ...asked } = await resolve(draft, fixedRate, library, composer);
  const bed = draft.music;
  const music =
    bed &&
    (await findings.attempt({ location: "music_bed", field: "source" }, () => lowerMusic(library, bed)));

  const resolved = asked.segments.filter((segment) => segment !== undefined);
  const isWhole = resolved.length === asked.segments.length;
  const segments =
    isWhole && music && bed.sync_cuts
      ? await syncCuts(resolved, { music, rate, library, composer })
      : asked.segments;
  if (resolved.length === 0) return void checkShapes(draft.postOperations, "post_operations", findings);

  const usual = usualSize(resolved);
  const canvas = { rate, size: changes(draft.postOperations, "size") ? usual : completeSize(output, usual) };
  const main = { clips: arrangeSegments(segments, canvas, output.fit, findings) };
  if (!isWhole) return void checkShapes(draft.postOperations, "post_operations", findings);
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
