import type { Tool } from "../tool.ts";
import { ASSET_TOOLS } from "./assets.ts";
import { EXPORT_TOOLS } from "./export.ts";

export const PROJECT_TOOLS: readonly Tool[] = [...ASSET_TOOLS, ...EXPORT_TOOLS];
