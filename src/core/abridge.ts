import { bytesIn } from "./budget.ts";
import { isRecord } from "./json.ts";

/** A text whose JSON fits in `bytes`. The middle goes, since a message ends with its fix. */
export function abridgedText(text: string, bytes: number): string {
  let short = text;
  for (let half = Math.min(bytes, text.length) >> 1; bytesIn(short) > bytes; half = Math.floor(half * 0.9)) {
    if (half === 0) return "";
    const [head, tail] = [text.slice(0, half), text.slice(-half)];
    short = `${head.replace(/[\ud800-\udbff]$/, "")}…${tail.replace(/^[\udc00-\udfff]/, "")}`;
  }
  return short;
}

/** As many of the first items as fit in `bytes`, which may be none. */
export function leading<Item>(items: readonly Item[], bytes: number): Item[] {
  let used = 1;
  const over = items.findIndex((item) => {
    used += bytesIn(item) + 1;
    return used > bytes;
  });
  return items.slice(0, over < 0 ? undefined : over);
}

/** A value of the same shape whose JSON fits in `bytes`, which must leave room for `null`. */
export function abridged(value: unknown, bytes: number): unknown {
  if (bytesIn(value) <= bytes) return value;
  if (typeof value === "string") return abridgedText(value, bytes);
  if (Array.isArray(value)) {
    const whole = leading(value, bytes);
    return whole.length > 0 || bytes < 6 ? whole : [abridged(value[0], bytes - 2)];
  }
  return isRecord(value) ? abridgedFields(value, bytes) : null;
}

/** Small fields stay whole, and the large ones share what is left equally. */
function abridgedFields(record: Record<string, unknown>, bytes: number): Record<string, unknown> {
  const blanks = Object.keys(record).map((key): [string, unknown] => [key, null]);
  const fields = new Map(leading(blanks, bytes));
  const smallestFirst = [...fields.keys()]
    .map((key) => ({ key, size: bytesIn(record[key]) }))
    .sort((a, b) => a.size - b.size);
  let spare = bytes - bytesIn(Object.fromEntries(fields));
  for (const [index, { key }] of smallestFirst.entries()) {
    const field = abridged(record[key], bytesIn(null) + Math.floor(spare / (fields.size - index)));
    fields.set(key, field);
    spare -= bytesIn(field) - bytesIn(null);
  }
  return Object.fromEntries(fields);
}
