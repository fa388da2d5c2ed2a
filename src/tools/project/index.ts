import type { Tool } from "../tool.ts";
import { ASSET_TOOLS } from "./assets.ts";
import { EDIT_TOOLS } from "./edit.ts";
import { EXPORT_TOOLS } from "./export.ts";
import { INSPECT_TOOLS } from "./inspect.ts";

export const PROJECT_TOOLS: readonly Tool[] = [
  ...INSPECT_TOOLS,
  ...ASSET_TOOLS,
  ...EDIT_TOOLS,
  ...EXPORT_TOOLS,
];
