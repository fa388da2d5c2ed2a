import { z } from "zod";
import { OPERATIONS } from "../../operations/registry.ts";
import { overlaySchema, planSchema, segmentSchema } from "../../plan/schema.ts";

/**
 * Holds a model, as it writes, to the plan format and to these scene ids. As a check it passes any object,
 * because some models ignore the format, and their faults are better told by the plan's own checks.
 */
export function planGrammar(ids: readonly string[]): z.ZodType<object> {
  // With every operation's fields, the grammar is more than Ollama takes.
  const operation = z
    .object({ op: z.enum(OPERATIONS.map(({ name }) => name)) })
    .meta({ additionalProperties: true });
  const operations = z.array(operation).optional();
  const footage = { scene_id: z.enum(ids), operations };
  const unused = { source: true, audio_track: true } as const;
  const plan = planSchema.extend({
    segments: z.array(segmentSchema.omit(unused).extend(footage)).min(1),
    overlays: z.array(overlaySchema.omit(unused).extend(footage)).optional(),
    post_operations: operations,
  });
  const shape = z.toJSONSchema(plan, {
    io: "input",
    override({ jsonSchema }) {
      // Ollama spells out every limit as rules, and refuses thousands. It shows the model no descriptions.
      for (const keyword of ["maxItems", "maxLength", "maximum", "description"]) delete jsonSchema[keyword];
    },
  });
  return z.looseObject({}).meta({ ...shape });
}
