import { z } from "zod";
import { Refusal } from "../core/problem.ts";
import { inOrder } from "../core/task.ts";
import { defineCommand } from "../edit/commands/command.ts";
import { withWholePaths } from "../edit/commands/try-effect.ts";
import type { Clip, IdKind, Track } from "../edit/edit.ts";
import { composeEdit, isTimeline } from "./check.ts";

export const loadPlan = defineCommand({
  name: "load_plan",
  help: "{plan}: replaces the timeline with an EditPlan",
  fields: { plan: z.unknown().meta({ type: "object" }) },
  async apply({ plan }, context) {
    if (isTimeline(plan)) return;
    const { programme, findings } = await composeEdit(plan, context);
    if (!programme) throw new Refusal(findings.errors);
    context.findings.warnings.push(...findings.warnings);
    context.findings.repaired.push(...findings.repaired);
    const { edit, composer, steps } = programme;
    const issue = (kind: IdKind): string => context.draft.issue(kind);
    const storable = async (clip: Clip): Promise<Clip> => {
      const { steps } = await composer.compose(clip.content, edit.canvas);
      const effects = steps.map(({ spec }) => ({ spec: withWholePaths(spec, context) }));
      return { ...clip, id: issue("clip"), content: { ...clip.content, effects } };
    };
    const tracks: Track[] = [];
    for (const track of edit.tracks)
      tracks.push({ ...track, clips: await inOrder(track.clips, context.task, storable) });
    await context.replaceEdit({
      ...edit,
      tracks,
      effects: edit.effects.map(({ spec }, index) => ({
        id: issue("effect"),
        spec: withWholePaths(steps[index]?.findings.repairs.length ? steps[index].spec : spec, context),
      })),
      markers: edit.markers.map((marker) => ({ ...marker, id: issue("marker") })),
      issued: context.draft.rest.issued,
    });
  },
});
