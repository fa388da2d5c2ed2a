import { z } from "zod";
import { OPERATIONS } from "../operations/registry.ts";
import { musicSchema, overlaySchema, planSchema, segmentSchema } from "../plan/schema.ts";
import type { Shortlist } from "./shortlist.ts";

/**
 * Holds a model, as it writes, to the plan format and to the scenes, speech and music that there are. As a check
 * it passes any object, because some models ignore the format, and the plan's own checks tell their faults better.
 */
export function planGrammar({ ids, hasSpeech }: Shortlist, music: readonly string[]): z.ZodType<object> {
  // With every operation's fields, the grammar is more than Ollama takes.
  const operation = z
    .object({ op: z.enum(OPERATIONS.map(({ name }) => name)) })
    .meta({ additionalProperties: true });
  const operations = z.array(operation).optional();
  const footage = { scene_id: z.enum(ids), operations };
  const unused = {
    source: true,
    audio_track: true,
    color: true,
    keep: true,
    role: true,
    lead: true,
    lag: true,
    keyframes: true,
    ...(!hasSpeech && ({ words: true, remove: true } as const)),
  } as const;
  const plan = planSchema.omit({ music_bed: true, chapters: true }).extend({
    segments: z.array(segmentSchema.omit({ ...unused, frames: true }).extend(footage)).min(1),
    overlays: z
      .array(
        overlaySchema
          .omit({ ...unused, at_word: true })
          .required({ at: true })
          .extend(footage),
      )
      .optional(),
    post_operations: operations,
    ...(music.length > 0 && { music_bed: musicSchema.extend({ source: z.enum(music) }).optional() }),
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
