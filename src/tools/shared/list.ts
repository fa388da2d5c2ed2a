import * as functions from "../index.ts";
import { GROUPS, type Tool } from "./tool.ts";

export const TOOLS: readonly Tool[] = Object.values(functions)
  .map(({ tool }) => tool)
  .sort((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group));
