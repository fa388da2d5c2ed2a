import { z } from "zod";
import { OPERATIONS } from "../operations/registry.ts";
import { type EditPlan, type operationList, overlaySchema, planSchema, segmentSchema } from "./schema.ts";

export const EXAMPLE_PLANS: readonly EditPlan[] = [
  {
    segments: [
      { scene_id: "beach#3", operations: [{ op: "color_adjust", saturation: 1.2 }] },
      { scene_id: "talk#0", start: 612.4, end: 655, transition_in: { type: "fade", duration: 0.5 } },
    ],
    post_operations: [{ op: "fade", mode: "out" }],
  },
  {
    segments: [
      {
        scene_id: "talk#0",
        words: { from: 120, to: 260 },
        remove: [{ from: 171, to: 183 }],
        operations: [{ op: "face_crop" }],
      },
    ],
    overlays: [{ scene_id: "beach#1", at: 4, duration: 3 }],
    post_operations: [{ op: "add_subtitles", style: "pop" }],
    music_bed: { source: "~/Music/theme.mp3", duck: 0.7, fade_out: 2 },
    output: { width: 1080, height: 1920, loudness: -14 },
  },
];

/** The EditPlan's JSON Schema, with every operation. Any field that is not required may also be null. */
export function planJsonSchema(): object {
  const operation = z.union(OPERATIONS.map(({ schema }) => schema)).meta({ id: "Operation" });
  const list = (like: typeof operationList): z.ZodType =>
    z
      .array(operation)
      .optional()
      .describe(like.description ?? "");
  const operations = list(segmentSchema.shape.operations);
  const { segments, overlays, post_operations } = planSchema.shape;
  const whole = planSchema.extend({
    segments: z
      .array(segmentSchema.extend({ operations }))
      .min(1)
      .describe(segments.description ?? ""),
    overlays: z
      .array(overlaySchema.extend({ operations }))
      .optional()
      .describe(overlays.description ?? ""),
    post_operations: list(post_operations),
  });
  const shape = z.toJSONSchema(whole, {
    io: "input",
    override({ jsonSchema: { properties = {}, required = [] } }) {
      for (const [name, field] of Object.entries(properties)) {
        if (typeof field !== "object" || required.includes(name)) continue;
        const { description, default: usual, ...rest } = field;
        properties[name] = { anyOf: [rest, { type: "null" }], default: usual, description };
      }
    },
  });
  return { title: "EditPlan", ...shape, examples: EXAMPLE_PLANS };
}
