import { z } from "zod";
import { Findings } from "../core/findings.ts";
import { readInput } from "../core/input.ts";
import { LIMITS } from "../core/limits.ts";
import type { OperationSpec } from "../operations/definition.ts";
import {
  type MusicBed,
  musicSchema,
  type Overlay,
  operationList,
  outputSchema,
  overlaySchema,
  type PlanOutput,
  type Segment,
  segmentSchema,
} from "./schema.ts";

/** A plan in which each part that is out of shape is undefined, so that the rest can still be checked. */
export interface Draft {
  segments: (Segment | undefined)[];
  overlays: (Overlay | undefined)[];
  postOperations: OperationSpec[];
  music: MusicBed | undefined;
  output: PlanOutput;
}

const parts = z.array(z.unknown()).max(LIMITS.segments);
const part = z.looseObject({}).optional();
const outlineFields = {
  segments: parts.min(1),
  overlays: parts.default([]),
  post_operations: z.array(z.unknown()).default([]),
  music_bed: part,
  output: part,
};
const outline = z.strictObject(outlineFields);
const lenientOutline = z.object(outlineFields);

/** Checks a plan's shape. Undefined if there is nothing in it to check further. */
export function readPlan(plan: unknown, findings: Findings): Draft | undefined {
  const top = readInput(outline, plan, findings) ?? readInput(lenientOutline, plan, new Findings());
  if (!top) return undefined;
  const read = <Schema extends z.ZodType>(
    schema: Schema,
    value: unknown,
    location: string,
  ): z.output<Schema> | undefined => readInput(schema, value, findings, { location });
  return {
    segments: top.segments.map((segment, index) => read(segmentSchema, segment, `segments[${index}]`)),
    overlays: top.overlays.map((overlay, index) => read(overlaySchema, overlay, `overlays[${index}]`)),
    postOperations: read(operationList, top.post_operations, "post_operations") ?? [],
    music: top.music_bed && read(musicSchema, top.music_bed, "music_bed"),
    output: read(outputSchema, top.output ?? {}, "output") ?? outputSchema.parse({}),
  };
}
