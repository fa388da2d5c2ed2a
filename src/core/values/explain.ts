import type { z } from "zod";
import { suggest } from "../suggest.ts";
import { kindOf } from "./kind.ts";
import { type Fault, type Path, quotable } from "./read.ts";
import { childOf, choicesOf, containerFor, fieldsOf, optionsOf } from "./schema.ts";

/** Puts one of zod's issues with `whole` into words that say how to fix it. */
export function explain(issue: z.core.$ZodIssue, root: z.ZodType, whole: unknown): Fault[] {
  const { path, input, code: type } = issue;
  if (input === undefined) return [{ path, type, text: "is missing. Add it." }];
  const field = schemaAt(root, whole, path);
  if (issue.code === "unrecognized_keys") {
    const known = fieldsOf(field && containerFor(field, input));
    return issue.keys.map((key) => ({
      path: [...path, key.slice(0, 200)],
      type,
      text: `is not a field here. ${suggest(key, known)}`,
    }));
  }
  const value = quotable(input);
  const sent = value === null ? "" : `, not ${typeof value === "number" ? value : JSON.stringify(value)}`;
  const expected =
    field &&
    optionsOf(field)
      .map((option) => kindOf(option)?.expected)
      .find(Boolean);
  const fault = (text: string, limit?: number): Fault[] => [
    { path, type, value, text, ...(limit !== undefined && { limit }) },
  ];
  switch (issue.code) {
    case "invalid_value":
      return fault(`cannot be ${JSON.stringify(value)}. ${suggest(String(value), issue.values.map(String))}`);
    case "invalid_type":
      if (issue.expected === "int") return fault(`must be of type integer${sent}.`);
      return fault(`must be ${expected ?? `of type ${issue.expected}`}${sent}.`);
    case "too_big":
    case "too_small": {
      const [limit, inclusive, exclusive] =
        issue.code === "too_big"
          ? [issue.maximum, "at most", "less than"]
          : [issue.minimum, "at least", "more than"];
      const bound = `${issue.inclusive ? inclusive : exclusive} ${limit}`;
      const unit = issue.origin === "array" ? "items" : issue.origin === "string" ? "characters" : undefined;
      // A number out of range is often in another unit: 50 for 50%, or -6 for -6 dB.
      const hint = expected ? ` It is ${expected}.` : "";
      return fault(
        `${unit ? `must have ${bound} ${unit}` : `must be ${bound}${sent}`}.${hint}`,
        Number(limit),
      );
    }
    case "invalid_union": {
      const choices = field ? choicesOf(field).map((choice) => `"${choice}" or `) : [];
      if (expected) return fault(`must be ${choices.join("")}${expected}${sent}.`);
    }
  }
  return fault(`is not valid: ${issue.message}.`);
}

function schemaAt(
  schema: z.core.$ZodType,
  value: unknown,
  [key, ...rest]: Path,
): z.core.$ZodType | undefined {
  if (key === undefined) return schema;
  const child = childOf(containerFor(schema, value), key);
  return child && schemaAt(child, Object(value)[key], rest);
}
