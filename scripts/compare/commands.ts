import { basename } from "node:path";
import type { Call, Fields } from "./server.ts";

/** Adds a file, named in place of its asset id. */
export function add(file: string, fields: Fields = {}): Fields {
  return { type: "add_clip", asset_id: file, ...fields };
}

/** A command that names a clip by its number. */
export function on(clip: number, type: string, fields: Fields = {}): Fields {
  return { type, clip_id: `clip_${String(clip).padStart(3, "0")}`, ...fields };
}

export function effect(clip: number, name: string, params: Fields = {}, fields: Fields = {}): Fields {
  return on(clip, "add_effect", { effect: name, params, ...fields });
}

export function programmeEffect(name: string, params: Fields): Fields {
  return { type: "add_effect", effect: name, params };
}

export function caption(text: string, start_time: number, duration: number, params: Fields = {}): Fields {
  return { type: "add_caption", text, start_time, duration, params: { font_size: 16, ...params } };
}

/** Imports the files that the commands name, and gives the commands with asset ids. */
export async function withAssetIds(call: Call, commands: Fields[]): Promise<Fields[]> {
  const files = [
    ...new Set(commands.map(({ asset_id }) => asset_id).filter((id) => String(id).includes("."))),
  ];
  if (files.length === 0) return commands;
  const { assets } = await call("organize_assets", { import: files });
  const ids = new Map((assets as { id: string; path: string }[]).map(({ id, path }) => [basename(path), id]));
  return commands.map((command) => ({
    ...command,
    asset_id: ids.get(String(command.asset_id)) ?? command.asset_id,
  }));
}
