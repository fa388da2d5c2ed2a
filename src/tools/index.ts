import { FOOTAGE_TOOLS } from "./footage.ts";
import { GENERATION_TOOLS } from "./generation.ts";
import { JOB_TOOLS } from "./jobs.ts";
import { PLAN_TOOLS } from "./plans.ts";
import { PROJECT_TOOLS } from "./project/index.ts";
import { SAVED_ANALYSIS_TOOLS } from "./saved-analysis.ts";
import type { Tool } from "./tool.ts";

export const TOOLS: readonly Tool[] = [
  ...FOOTAGE_TOOLS,
  ...SAVED_ANALYSIS_TOOLS,
  ...PLAN_TOOLS,
  ...JOB_TOOLS,
  ...PROJECT_TOOLS,
  ...GENERATION_TOOLS,
];
