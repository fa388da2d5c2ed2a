import { mean } from "../../src/core/numbers.ts";
import { type Difference, differences } from "./differences.ts";
import { BLOCK_SECONDS } from "./levels.ts";
import type { RecordedCase, RecordedFile, Recording } from "./recording.ts";

/** A report on the cases whose names match. Fields added to replies are counted, and are not a difference. */
export function diff(before: Recording, after: Recording, filter: RegExp): { report: string; same: boolean } {
  const names = Object.keys({ ...before, ...after }).filter((name) => filter.test(name));
  const added = new Map<string, number>();
  const blocks = names.flatMap((name) => {
    const [a, b] = [before[name], after[name]];
    if (!a || !b) return `${name}\n  only in the ${a ? "first" : "second"} recording`;
    const lines = fileLines(a, b);
    for (const difference of differences(a.replies, b.replies)) {
      const field = difference.path.replaceAll(/#\d+|\[\d+\]/g, "");
      if (difference.kind === "added") added.set(field, (added.get(field) ?? 0) + 1);
      else lines.push(replyLine(difference));
    }
    return lines.length > 0 ? [name, ...lines].join("\n  ") : [];
  });
  const additions = [...added].map(([field, count]) => `added ${field} (${count})`);
  const total = `${blocks.length} of ${names.length} cases differ.`;
  return { report: [...blocks, ...additions, total].join("\n"), same: blocks.length === 0 };
}

function replyLine({ kind, path, before, after }: Difference): string {
  return kind === "removed" ? `${path}: removed` : `${path}: ${change(brief(before), brief(after))}`;
}

/** Lists of problems are shown by their codes. */
function brief(value: unknown): string {
  return JSON.stringify(Array.isArray(value) ? value.map((item) => item?.code ?? item) : value);
}

/** Two texts, each cut to the part where they first differ. */
function change(before: string, after: string): string {
  const from = Math.max(0, (differingIndices(before, after)[0] ?? 0) - 30);
  const part = (text: string): string =>
    `${from > 0 ? "…" : ""}${text.slice(from, from + 90)}${text.length > from + 90 ? "…" : ""}`;
  return `${part(before)} -> ${part(after)}`;
}

function fileLines(before: RecordedCase, after: RecordedCase): string[] {
  return Object.keys({ ...before.files, ...after.files }).flatMap((name) => {
    const [a, b] = [before.files[name], after.files[name]];
    const lines = a && b ? [pictureLine(a, b), soundLine(a, b), textLine(a, b)] : [a ? "not written" : "new"];
    return lines.flatMap((line) => (line ? `${name} ${line}` : []));
  });
}

function pictureLine(before: RecordedFile, after: RecordedFile): string | undefined {
  const [a = [], b = []] = [before.frames, after.frames];
  const wrong = differingIndices(a, b);
  if (wrong.length === 0) return undefined;
  const count = a.length === b.length ? a.length : `${a.length} -> ${b.length}`;
  const gaps = wrong.map((frame) => levelsApart(before.thumbnails?.[frame], after.thumbnails?.[frame]));
  const largest = Math.max(...gaps);
  const size = `by up to ${largest.toFixed(1)} levels, at frame ${wrong[gaps.indexOf(largest)]}`;
  return `PICTURE: ${wrong.length} of ${count} frames differ, from frame ${wrong[0]} to ${wrong.at(-1)}, ${size}`;
}

/** The mean difference between two thumbnails, or 0 if one is missing. */
function levelsApart(before = "", after = ""): number {
  const [a, b] = [Buffer.from(before, "base64"), Buffer.from(after, "base64")];
  return mean(Array.from(a, (level, at) => Math.abs(level - (b[at] ?? level))));
}

function soundLine({ sound: a }: RecordedFile, { sound: b }: RecordedFile): string | undefined {
  if (!a || !b || a.hash === b.hash) return undefined;
  const gaps = a.levels
    .slice(0, b.levels.length)
    .map((level, block) => Math.abs(level - (b.levels[block] ?? level)));
  const largest = Math.max(0, ...gaps);
  const time = (block: number): string => `${(block * BLOCK_SECONDS).toFixed(2)} s`;
  const length =
    a.levels.length === b.levels.length
      ? ""
      : `; length ${time(a.levels.length)} -> ${time(b.levels.length)}`;
  const audible = `${gaps.filter((gap) => gap > 0.5).length} of ${gaps.length} blocks by over 0.5 dB`;
  return `SOUND: differs by up to ${largest.toFixed(2)} dB, at ${time(gaps.indexOf(largest))}; ${audible}${length}`;
}

function textLine(
  { text: before = "" }: RecordedFile,
  { text: after = "" }: RecordedFile,
): string | undefined {
  const [a, b] = [before.split("\n"), after.split("\n")];
  const [first] = differingIndices(a, b);
  if (first === undefined) return undefined;
  return `TEXT: from line ${first + 1}: ${change(a[first]?.trim() ?? "", b[first]?.trim() ?? "")}`;
}

function differingIndices(a: ArrayLike<string>, b: ArrayLike<string>): number[] {
  return Array.from({ length: Math.max(a.length, b.length) }, (_, index) => index).filter(
    (index) => a[index] !== b[index],
  );
}
