import { z } from "zod";
import type { Findings } from "./findings.ts";
import { nestsTooDeeply, TOO_DEEP } from "./json.ts";
import { LIMITS } from "./limits.ts";
import type { ProblemFacts } from "./problem.ts";
import type { ProblemCode } from "./problem-codes.ts";
import { explain } from "./values/explain.ts";
import { type Fault, type Path, readValue } from "./values/read.ts";

type Shape = z.core.JSONSchema.JSONSchema;

const shapes = new WeakMap<z.ZodType, Shape>();

/** A schema as JSON Schema, describing what may be sent. */
export function shapeOf(schema: z.ZodType): Shape {
  const shape = shapes.get(schema) ?? z.toJSONSchema(schema, { io: "input" });
  shapes.set(schema, shape);
  return shape;
}

/**
 * Reads a value as agents and people send it. Each fault goes to `findings`, under `place`, and the
 * result is then undefined.
 */
export function readInput<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  findings: Findings,
  place: Pick<ProblemFacts, "location" | "op"> = {},
  code: ProblemCode = "schema_invalid",
): z.output<Schema> | undefined {
  const refuse = ({ path, text, type, ...facts }: Fault): void => {
    const field = pathText(path) || null;
    const subject = field ?? place.location ?? "The input";
    const detail = [{ loc: path, msg: text, type }];
    findings.refuse(code, `${subject} ${text}`, { ...place, field, detail, ...facts });
  };
  if (nestsTooDeeply(value)) {
    refuse({ path: [], text: TOO_DEEP, type: "too_big", limit: LIMITS.nesting });
    return undefined;
  }
  const faults: Fault[] = [];
  const read = readValue(schema, value, [], { faults });
  const { data, error } = schema.safeParse(read, { reportInput: true });
  const explained = error?.issues.flatMap((issue) => explain(issue, schema, read)) ?? [];
  // A value can break several rules, and the first says enough.
  const reported = new Set<string>();
  for (const fault of [...faults, ...explained]) {
    const field = pathText(fault.path);
    if (!reported.has(field)) refuse(fault);
    reported.add(field);
  }
  return faults.length === 0 ? data : undefined;
}

/**
 * A copy of a value in which each field that the schema declares as a path has gone through `change`. The
 * value may be raw: it is read as `readInput` reads it, so no spelling hides a path, but it is not checked.
 */
export function mapPaths<Value>(schema: z.ZodType, value: Value, change: (path: string) => string): Value {
  return readValue(schema, value, [], { faults: [], changePath: change }) as Value;
}

function pathText(path: Path): string {
  return path
    .map((key, index) => (typeof key === "number" ? `[${key}]` : `${index ? "." : ""}${String(key)}`))
    .join("");
}
