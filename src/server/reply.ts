import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { abridged, abridgedText, leading } from "../core/abridge.ts";
import { BUDGET, bytesIn, type Image, textBytesBeside } from "../core/budget.ts";
import { digest } from "../core/digest.ts";
import { isRecord } from "../core/json.ts";
import { sum } from "../core/numbers.ts";
import type { Problem } from "../core/problem.ts";

type Fields = Record<string, unknown>;

/** The most that each of these takes of a reply, in bytes. */
const MOST_BYTES = { note: 12_000, label: 400, error: 4000 };
/** A result that needs more fields cut than this is a table, such as one text for each scene. */
const MOST_CUT_FIELDS = 8;

/** A result as content blocks: its JSON, then its labelled images, then its note. */
export function reply(result: object, overflowFolder: string): CallToolResult {
  const { data, images, note } = lift(result);
  const blocks = images.flatMap(({ label, data }): CallToolResult["content"] => [
    { type: "text", text: abridgedText(label, MOST_BYTES.label) },
    { type: "image", mimeType: "image/jpeg", data },
  ]);
  if (note) blocks.push({ type: "text", text: abridgedText(note, MOST_BYTES.note) });
  const taken = sum(blocks.map((block) => (block.type === "text" ? bytesIn(block.text) : 0)));
  const fitted = withinBudget(data, textBytesBeside(images.length) - taken, overflowFolder);
  const content: CallToolResult["content"] = [{ type: "text", text: JSON.stringify(fitted) }, ...blocks];
  // Some clients show only the structured content when there is any.
  return blocks.length === 0 ? { content, structuredContent: fitted } : { content };
}

/** An error reply, with as many of the errors as fit, and a count of the rest. */
export function failed(all: readonly Problem[]): CallToolResult {
  const room = BUDGET.errorBytes - bytesIn({ errors: [], more_errors: all.length });
  const errors = leading(
    all.map((error) => abridged(error, MOST_BYTES.error)),
    room,
  );
  const data = { errors, ...(errors.length < all.length && { more_errors: all.length - errors.length }) };
  return { isError: true, content: [{ type: "text", text: JSON.stringify(data) }], structuredContent: data };
}

/** Takes the images and the note out of a result, or out of the job's result inside it. */
function lift(result: object): { data: Fields; images: Image[]; note: string | undefined } {
  const { images = [], note, ...data }: Fields & { images?: Image[]; note?: string } = { ...result };
  if (!data.result || typeof data.result !== "object") return { data, images, note };
  const inner = lift(data.result);
  return { ...inner, data: { ...data, result: inner.data } };
}

/** Shortens the largest fields until the rest fit. Each is saved whole in a file, which the reply names. */
function withinBudget(data: Fields, bytes: number, folder: string): Fields {
  if (bytesIn(data) <= bytes) return data;
  const roomForResult = bytes - bytesIn({ ...data, result: null });
  if (isRecord(data.result) && roomForResult > bytes / 2)
    return { ...data, result: withinBudget(data.result, roomForResult, folder) };
  const omitted: { field: string; items?: number; path: string }[] = [];
  const note =
    "These fields were too long for a reply, and each file holds one whole. A plan's file can be given in place of the plan.";
  const fitted: Fields = { ...data, omitted: { note, fields: omitted } };
  const largestFirst = Object.entries(data)
    .map(([field, value]) => ({ field, value, size: bytesIn(value) }))
    .sort((a, b) => b.size - a.size);
  for (const { field, value } of largestFirst.slice(0, MOST_CUT_FIELDS)) {
    // Part of a list is of use, but part of a plan would pass for a whole one.
    const kept = Array.isArray(value) ? abridged(value, Math.floor(bytes / (MOST_CUT_FIELDS + 1))) : null;
    const items = Array.isArray(value) && Array.isArray(kept) ? value.length - kept.length : undefined;
    fitted[field] = kept;
    omitted.push({ field, items, path: fileFor(value, folder) });
    if (bytesIn(fitted) > bytes) continue;
    for (const { field } of omitted) save(data[field], folder);
    return fitted;
  }
  return leadingFields(data, bytes, folder);
}

function leadingFields(data: Fields, bytes: number, folder: string): Fields {
  const note = "Only the first fields fit in a reply. Ask for fewer, or read them all in this file.";
  const omitted = { note, path: save(data, folder) };
  return { ...Object.fromEntries(leading(Object.entries(data), bytes - bytesIn({ omitted }))), omitted };
}

function fileFor(value: unknown, folder: string): string {
  return join(folder, `${digest(value)}.json`);
}

function save(value: unknown, folder: string): string {
  const path = fileFor(value, folder);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path, JSON.stringify(value));
  return path;
}
