import type { Library } from "../catalog/library.ts";
import { unknownScenes } from "../catalog/scenes.ts";
import type { Findings } from "../core/findings.ts";
import type { Rate } from "../core/time.ts";
import { readOperation } from "../operations/apply.ts";
import type { OperationSpec } from "../operations/definition.ts";
import { changes } from "../operations/registry.ts";
import type { Composer } from "../render/compose/composer.ts";
import type { Material } from "../timeline/timeline.ts";
import type { Resolved } from "./arrange.ts";
import { atRate, hasOwnRate, usualRate } from "./canvas.ts";
import type { Draft } from "./read.ts";
import type { Overlay, Segment, Selection } from "./schema.ts";
import { Selector } from "./select.ts";

/**
 * Finds each segment's and overlay's footage and applies its operations, which decide the canvas's rate unless
 * that is fixed. A segment that does not resolve is undefined.
 */
export async function resolve(
  draft: Draft,
  fixedRate: Rate | undefined,
  library: Library,
  composer: Composer,
): Promise<{ rate: Rate; segments: (Resolved<Segment> | undefined)[]; overlays: Resolved<Overlay>[] }> {
  const chosen = await selectAll(library, draft, composer.findings);
  const rate = fixedRate ?? (await rateOf(chosen.segments, composer));
  const play = async <Part>(choice: Choice<Part> | undefined): Promise<Resolved<Part> | undefined> => {
    if (!choice) return undefined;
    const material = atRate(choice.material, rate);
    return { ...choice, material, strip: (await composer.material(material)).strip };
  };
  const segments = await inOrder(chosen.segments, play);
  const overlays = await inOrder(chosen.overlays, play);
  return { rate, segments, overlays: overlays.filter((overlay) => overlay !== undefined) };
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
  const trial = composer.silent();
  const timed = choices
    .flatMap((choice) => choice?.material ?? [])
    .filter((material) => hasOwnRate(material) || changes(material.operations, "rate"));
  const played = await inOrder(timed, async (material) => ({
    material,
    ...(await (hasOwnRate(material) ? composer : trial).material(material)),
  }));
  return usualRate(played);
}

/** For operations that have no clip to be tried on. */
export function checkShapes(specs: readonly OperationSpec[], list: string, findings: Findings): void {
  for (const [index, spec] of specs.entries()) readOperation(spec, `${list}[${index}]`, findings);
}

/** Maps one item at a time, so that findings come in the plan's order. */
async function inOrder<T, U>(items: readonly T[], map: (item: T, index: number) => Promise<U>): Promise<U[]> {
  const mapped: U[] = [];
  for (const [index, item] of items.entries()) mapped.push(await map(item, index));
  return mapped;
}
