import { z } from "zod";
import type { Findings } from "./findings.ts";
import type { ProblemFacts } from "./problem.ts";
import { suggest } from "./suggest.ts";

type Shape = z.core.JSONSchema.JSONSchema;
type Path = readonly PropertyKey[];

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
  code = "schema_invalid",
): z.output<Schema> | undefined {
  const shape = shapeOf(schema);
  const { data, error } = schema.safeParse(relaxed(value, shape), { reportInput: true });
  for (const issue of error?.issues ?? []) {
    for (const { path, text, ...facts } of explain(issue, shape)) {
      const field = pathText(path) || null;
      const subject = field ?? place.location ?? "The input";
      const detail = [{ loc: path, msg: text, type: issue.code }];
      findings.refuse(code, `${subject} ${text}`, { ...place, field, detail, ...facts });
    }
  }
  return data;
}

/** Undoes what clients do to values: JSON sent as text, numbers and booleans as text, null for "not set". */
function relaxed(value: unknown, shape: Shape): unknown {
  const options = optionsOf(shape);
  const optionFor = (type: string): Shape | undefined =>
    options.find((option) => [option.type].flat().some((t) => t === type));
  if (typeof value === "string") {
    if (optionFor("string") && options.every((option) => !option.enum && !option.const)) return value;
    const choices = options.flatMap((option) => option.enum ?? option.const ?? []);
    const choice = choices.find((name) => String(name).toLowerCase() === value.trim().toLowerCase());
    if (choice !== undefined) return choice;
    const read = fromText(value.trim());
    if (read !== undefined && typeof read !== "string") return relaxed(read, shape);
  }
  if (typeof value === "number" && !optionFor("number") && !optionFor("integer") && optionFor("string"))
    return String(value);
  const list = optionFor("array");
  if (Array.isArray(value)) return value.map((item, index) => relaxed(item, childOf(list, index)));
  // One name where a list of names is expected.
  if (typeof value === "string" && childOf(list, 0).type === "string") return [value];
  const record = optionFor("object");
  if (!record || typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const known = record.properties?.[key] !== undefined;
    const field = childOf(record, key);
    const read = known ? relaxed(item, field) : item;
    const unset =
      known && read === null && !optionsOf(field).some((option) => [option.type].flat().includes("null"));
    return unset ? [] : [[key, read]];
  });
  return Object.fromEntries(entries);
}

/** JSON, or a number such as "1.5", ".5", "90s" or "1:02.5". */
function fromText(text: string): unknown {
  if (/^[+-]?(\d+:){0,2}(\d+\.?\d*|\.\d+)\s*s?$/.test(text)) {
    const size = text.split(":").reduce((total, part) => total * 60 + Math.abs(Number.parseFloat(part)), 0);
    return text.startsWith("-") ? -size : size;
  }
  try {
    return JSON.parse(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
  } catch {
    return undefined;
  }
}

function optionsOf(shape: Shape): Shape[] {
  return (shape.anyOf ?? shape.oneOf)?.flatMap(optionsOf) ?? [shape];
}

function childOf(shape: Shape | undefined, key: PropertyKey): Shape {
  const child =
    typeof key === "number" ? (shape?.prefixItems?.[key] ?? shape?.items) : shape?.properties?.[String(key)];
  return typeof child === "object" && !Array.isArray(child) ? child : {};
}

function pathText(path: Path): string {
  return path
    .map((key, index) => (typeof key === "number" ? `[${key}]` : `${index ? "." : ""}${String(key)}`))
    .join("");
}

/** What is wrong, as the rest of a sentence that starts with the field's name. */
function explain(
  issue: z.core.$ZodIssue,
  root: Shape,
): { path: Path; text: string; value?: unknown; limit?: number }[] {
  const { path, input } = issue;
  const value =
    typeof input === "object" ? null : typeof input === "string" ? input.slice(0, 200) : (input ?? null);
  const sent = value === null ? "" : `, not ${typeof value === "number" ? value : JSON.stringify(value)}`;
  if (input === undefined) return [{ path, text: "is missing. Add it." }];
  switch (issue.code) {
    case "unrecognized_keys": {
      const known = Object.keys(path.reduce(childOf, root).properties ?? {});
      return issue.keys.map((key) => ({
        path: [...path, key],
        text: `is not a field here. ${suggest(key, known)}`,
      }));
    }
    case "invalid_value":
      return [
        {
          path,
          value,
          text: `cannot be ${JSON.stringify(value)}. ${suggest(String(input), issue.values.map(String))}`,
        },
      ];
    case "invalid_type":
      return [
        {
          path,
          value,
          text: `must be of type ${issue.expected === "int" ? "integer" : issue.expected}${sent}.`,
        },
      ];
    case "too_big":
    case "too_small": {
      const [limit, inclusive, exclusive] =
        issue.code === "too_big"
          ? [issue.maximum, "at most", "less than"]
          : [issue.minimum, "at least", "more than"];
      const bound = `${issue.inclusive ? inclusive : exclusive} ${limit}`;
      const unit = issue.origin === "array" ? "items" : issue.origin === "string" ? "characters" : undefined;
      return [
        {
          path,
          value,
          limit: Number(limit),
          text: unit ? `must have ${bound} ${unit}.` : `must be ${bound}${sent}.`,
        },
      ];
    }
    default:
      return [{ path, value, text: `is not valid: ${issue.message}.` }];
  }
}
