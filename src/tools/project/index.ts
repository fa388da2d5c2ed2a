import type { Tool } from "../tool.ts";

export const PROJECT_TOOLS: readonly Tool[] = [];
