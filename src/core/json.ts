import JSON5 from "json5";
import { LIMITS } from "./limits.ts";
import { Failure, messageOf } from "./problem.ts";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether a value nests deeper than `LIMITS.nesting`. Code that recurses on such a value may overflow the stack. */
export function nestsTooDeeply(value: unknown, levels: number = LIMITS.nesting): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => nestsTooDeeply(item, levels - 1));
}

export const TOO_DEEP = `nests lists and objects more than ${LIMITS.nesting} levels deep, which is the limit. Flatten it.`;

/**
 * Reads JSON as people paste or save it: with a byte-order mark, in a Markdown fence, or with JSON5's comments,
 * single quotes and trailing commas. Throws a `Failure` whose message starts with `subject`.
 */
export function readJsonText(text: string, subject = "The text"): unknown {
  let value: unknown;
  try {
    value = parse(unfenced(text.trim()));
  } catch (error) {
    const reason = messageOf(error).replace("JSON5: ", "");
    throw new Failure("schema_invalid", `${subject} cannot be read as JSON: ${reason}.`);
  }
  if (nestsTooDeeply(value))
    throw new Failure("limit_exceeded", `${subject} ${TOO_DEEP}`, { limit: LIMITS.nesting });
  return value;
}

/** What a fence holds, without any prose around it. */
function unfenced(text: string): string {
  const [start, end] = [text.indexOf("```"), text.lastIndexOf("```")];
  if (/^[[{"/]/.test(text) || start === end) return text;
  return text
    .slice(start, end)
    .replace(/^`+[\w-]*/, "")
    .replace(/(?<!`)`+$/, "");
}

function parse(text: string): unknown {
  // JSON5's parser is many times slower, and a saved analysis is megabytes long.
  try {
    return JSON.parse(text);
  } catch {
    return JSON5.parse(text);
  }
}
