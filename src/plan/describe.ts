import type { z } from "zod";
import { shapeOf } from "../core/input.ts";
import { Failure } from "../core/problem.ts";
import type { Operation } from "../operations/definition.ts";
import { OPERATIONS, operationNamed, unknownOperation } from "../operations/registry.ts";
import { EXAMPLE_PLANS } from "./json-schema.ts";
import {
  chapterSchema,
  musicSchema,
  outputSchema,
  overlaySchema,
  planSchema,
  segmentSchema,
  transitionSchema,
} from "./schema.ts";

type Shape = z.core.JSONSchema.JSONSchema;

export interface Field {
  name: string;
  /** Such as `0..1`, `"in"|"out"` or `{x, y, width, height}`. */
  type: string;
  required: boolean;
  default: unknown;
  description: string;
}

/** The fields of an object's schema, for people and agents to read. */
export function fieldsOf(schema: z.ZodType): Field[] {
  const { properties = {}, required = [] } = shapeOf(schema);
  return Object.entries(properties).flatMap(([name, field]) => {
    if (name === "op" || typeof field !== "object") return [];
    return {
      name,
      type: typeOf(field),
      required: required.includes(name),
      default: field.default,
      description: field.description ?? "",
    };
  });
}

function typeOf(shape: Shape): string {
  const options = shape.anyOf ?? shape.oneOf;
  if (options) return options.map(typeOf).join("|");
  if (shape.enum || shape.const)
    return (shape.enum ?? [shape.const]).map((value) => JSON.stringify(value)).join("|");
  if (shape.properties) return `{${Object.keys(shape.properties).join(", ")}}`;
  const item = shape.prefixItems?.[0] ?? shape.items;
  if (typeof item === "object" && !Array.isArray(item)) return `[${typeOf(item)}, …]`;
  const [low, high] = [shape.minimum ?? shape.exclusiveMinimum, shape.maximum].map((bound) =>
    typeof bound === "number" && Math.abs(bound) < Number.MAX_SAFE_INTEGER ? bound : undefined,
  );
  const bounds =
    low === undefined ? "" : ` ${shape.exclusiveMinimum === undefined ? "" : ">"}${low}..${high ?? ""}`;
  return [shape.type].flat().join("|") + bounds;
}

/** The fields that an overlay has just as a segment does. */
export const SHARED_FIELDS: readonly string[] = Object.entries(overlaySchema.shape)
  .filter(([name, field]) =>
    Object.entries(segmentSchema.shape).some(([other, same]) => other === name && same === field),
  )
  .map(([name]) => name);

function inFull(schema: z.ZodType, leaveOut: readonly string[] = []): Record<string, string> {
  const lines = fieldsOf(schema)
    .filter(({ name }) => !leaveOut.includes(name))
    .map(({ name, type, required, default: usual, description }) => {
      const need = required ? ", required" : usual === undefined ? "" : `, default ${JSON.stringify(usual)}`;
      return [name, `${type}${need}. ${description}`.trim()];
    });
  return Object.fromEntries(lines);
}

/** The plan format with every operation in brief, or the named operations in full. */
export function describePlan(names: readonly string[] = []): object {
  if (names.length > 0) return { operations: names.map(describeOperation) };
  return {
    plan: Object.fromEntries(fieldsOf(planSchema).map(({ name, description }) => [name, description])),
    segment: inFull(segmentSchema),
    transition_in: inFull(transitionSchema),
    overlay: {
      "…": "A segment's fields, without transition_in and frames, and:",
      ...inFull(overlaySchema, SHARED_FIELDS),
    },
    music_bed: inFull(musicSchema),
    chapter: inFull(chapterSchema),
    output: inFull(outputSchema),
    operations:
      'Each is {"op": NAME, …fields}, in any order, in a segment or in post_operations. Effects also take window: {start, stop}, ' +
      "in seconds on the clip as earlier operations left it. Boxes and positions are fractions from the top left; colours are " +
      "CSS text, or [r, g, b] or [r, g, b, a] from 0 to 255. Call describe_plan with ops for each field's meaning and default.",
    transforms: inBrief("transform"),
    effects: inBrief("effect"),
    examples: EXAMPLE_PLANS,
  };
}

function inBrief(kind: Operation["kind"]): Record<string, string> {
  const lines = OPERATIONS.filter((operation) => operation.kind === kind).map(({ name, summary, schema }) => {
    const fields = fieldsOf(schema).filter((field) => field.name !== "window");
    const list = fields.map((field) => field.name + (field.required ? `: ${field.type}` : "?"));
    return [name, `${summary} (${list.join(", ")})`];
  });
  return Object.fromEntries(lines);
}

function describeOperation(name: string): object {
  const operation = operationNamed(name);
  if (!operation) throw new Failure("unknown_op", unknownOperation(name), { field: "ops", value: name });
  const { summary, kind, schema, example } = operation;
  return { op: name, kind, summary, fields: inFull(schema), example };
}
