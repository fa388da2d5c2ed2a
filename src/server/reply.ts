import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { BUDGET, countWithin, type Image, tokensIn } from "../core/budget.ts";
import { digest } from "../core/digest.ts";
import type { Problem } from "../core/problem.ts";

type Fields = Record<string, unknown>;

/** A result as content blocks: its JSON, then its labelled images, then its note. */
export function reply(result: object, overflowFolder: string): CallToolResult {
  const { data, images, note } = lift(result);
  const fitted = withinBudget(data, BUDGET.tokens - tokensIn(note), overflowFolder);
  const content: CallToolResult["content"] = [{ type: "text", text: JSON.stringify(fitted) }];
  for (const { label, data } of images)
    content.push({ type: "text", text: label }, { type: "image", mimeType: "image/jpeg", data });
  if (note) content.push({ type: "text", text: note });
  // Some clients show only the structured content when there is any.
  return content.length === 1 ? { content, structuredContent: fitted } : { content };
}

export function failed(errors: readonly Problem[]): CallToolResult {
  const data = { errors: errors.slice(0, countWithin(errors, BUDGET.tokens)) };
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
function withinBudget(data: Fields, tokens: number, folder: string): Fields {
  if (tokensIn(data) <= tokens) return data;
  if (data.result && typeof data.result === "object")
    return { ...data, result: withinBudget({ ...data.result }, tokens - 300, folder) };
  const omitted: { field: string; items?: number; path: string }[] = [];
  const note =
    "These fields were too long for a reply, and each file holds one whole. A plan's file can be given in place of the plan.";
  const fitted: Fields = { ...data, omitted: { note, fields: omitted } };
  for (const [field, value] of Object.entries(data).sort(([, a], [, b]) => tokensIn(b) - tokensIn(a))) {
    if (tokensIn(fitted) <= tokens) break;
    const path = join(folder, `${digest(value)}.json`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(path, JSON.stringify(value));
    const kept = Array.isArray(value) ? value.slice(0, countWithin(value, tokens / 5)) : null;
    fitted[field] = kept;
    omitted.push({ field, path, ...(Array.isArray(value) && { items: value.length - (kept?.length ?? 0) }) });
  }
  return fitted;
}
