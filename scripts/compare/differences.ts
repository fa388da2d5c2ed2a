export interface Difference {
  kind: "added" | "removed" | "changed";
  /** Such as `clips[2].start`. */
  path: string;
  before: unknown;
  after: unknown;
}

/** Where two JSON values differ. A new field is `added`; a new item in a list changes the list. */
export function differences(before: unknown, after: unknown, path = ""): Difference[] {
  if (before === after) return [];
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
    return before.flatMap((item, index) => differences(item, after[index], `${path}[${index}]`));
  }
  if (isObject(before) && isObject(after)) {
    const keys = Object.keys({ ...before, ...after });
    return keys.flatMap((key) => differences(before[key], after[key], path ? `${path}.${key}` : key));
  }
  const kind = before === undefined ? "added" : after === undefined ? "removed" : "changed";
  return [{ kind, path, before, after }];
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
