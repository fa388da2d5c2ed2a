import { findScene, unknownScenes } from "../catalog/scenes.ts";
import type { Findings } from "../core/findings.ts";
import { inOrder } from "../core/task.ts";
import { type Selected, select } from "../edit/select.ts";
import { readOperation } from "../operations/apply.ts";
import type { OperationSpec } from "../operations/definition.ts";
import type { ProjectContext } from "../project/context.ts";
import type { ReadPlan } from "./read.ts";
import type { Overlay, Segment } from "./schema.ts";

/** A segment or an overlay, with the content that it names. */
export interface Chosen<Part> extends Selected {
  /** Its place in the plan. */
  id: string;
  part: Part;
}

/** Finds each segment's and overlay's footage. A segment that has none is undefined, once the reason is recorded. */
export async function choose(
  plan: ReadPlan,
  context: ProjectContext,
  findings: Findings,
): Promise<{ segments: (Chosen<Segment> | undefined)[]; overlays: Chosen<Overlay>[] }> {
  const { media, task } = context;
  // Files that are new to the cache are probed side by side; their faults are reported in order below.
  await Promise.allSettled(
    [...plan.segments, ...plan.overlays].map((part) => part?.source && media.open(part.source)),
  );
  const unknownIds: string[] = [];
  const chooseAll = <Part extends Segment | Overlay>(
    parts: readonly (Part | undefined)[],
    list: string,
  ): Promise<(Chosen<Part> | undefined)[]> =>
    inOrder(parts, task, async (part, index) => {
      if (!part) return undefined;
      const id = `${list}[${index}]`;
      const selected = await findings.attempt({ location: id }, async () => {
        const { scene_id } = part;
        const isUnknown =
          scene_id !== undefined && part.source === undefined && !(await findScene(context, scene_id));
        return isUnknown ? void unknownIds.push(scene_id) : select(part, context, id, findings);
      });
      if (!selected) return void checkShapes(part.operations, `${id}.operations`, findings);
      const effects = part.operations.map((spec) => ({ spec }));
      return { id, part, endsOnWord: selected.endsOnWord, content: { ...selected.content, effects } };
    });
  const segments = await chooseAll(plan.segments, "segments");
  const overlays = await chooseAll(plan.overlays, "overlays");
  if (unknownIds.length > 0) findings.errors.unshift(unknownScenes(context, unknownIds).problem);
  return { segments, overlays: overlays.filter((overlay) => overlay !== undefined) };
}

/** For operations that have no clip to be tried on. */
export function checkShapes(specs: readonly OperationSpec[], list: string, findings: Findings): void {
  for (const [index, spec] of specs.entries()) readOperation(spec, `${list}[${index}]`, findings);
}
