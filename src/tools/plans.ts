import { z } from "zod";
import { repairEdit, runEdit, validateEdit } from "../api/edit.ts";
import { previewEdit } from "../api/preview.ts";
import { describePlan } from "../plan/describe.ts";
import { defineTool, type Tool } from "./tool.ts";

/** Anything passes, so that a misshapen plan gets an ordinary reply with errors. */
export const plan = z.unknown().meta({
  type: "object",
  description: 'An EditPlan, such as {"segments": [{"scene_id": "clip#0"}]}. See describe_plan.',
});

export const overwrite = z
  .boolean()
  .default(false)
  .describe("Replace an existing file. A source is never replaced.");

export const PLAN_TOOLS: readonly Tool[] = [
  defineTool({
    name: "describe_plan",
    title: "Describe the plan format",
    description:
      "The EditPlan format and every operation in brief, with examples. Read it before writing a plan. With ops: those operations in full.",
    effect: "reads",
    input: { ops: z.array(z.string()).optional().describe("Operation names.") },
    run: (_, { ops }) => describePlan(ops),
  }),
  defineTool({
    name: "validate_edit",
    title: "Check a plan",
    description:
      "Checks a plan without rendering. Gives every error at once, warnings of what an editor would catch, and the exact size and length of the result.",
    effect: "reads",
    whileRunning: { valid: false },
    input: { plan },
    run: validateEdit,
  }),
  defineTool({
    name: "repair_edit",
    title: "Repair a plan",
    description:
      "Clamps whatever in a plan has one right answer, and returns it as a valid plan with concrete times, with a list of the changes.",
    effect: "reads",
    whileRunning: { edit: null },
    input: { plan },
    run: repairEdit,
  }),
  defineTool({
    name: "preview_edit",
    title: "Preview a plan",
    description:
      "Shows a plan as it will render, as time-stamped contact sheets, in seconds. By default: the middle of each segment and overlay.",
    effect: "reads",
    whileRunning: {},
    input: {
      plan,
      times: z
        .array(z.number())
        .max(1000)
        .optional()
        .describe("Seconds on the finished programme. One time gives one large frame."),
    },
    run: previewEdit,
  }),
  defineTool({
    name: "run_edit",
    title: "Render a plan",
    description:
      "Repairs, checks and renders a plan to an MP4, and reports its length, loudness and any black or silent stretch. " +
      "It succeeded only if output_path is set. Rendering again after a change redoes only what changed.",
    effect: "replaces",
    whileRunning: {},
    input: { plan, output_path: z.string().min(1).describe("The suffix becomes .mp4."), overwrite },
    run: runEdit,
  }),
];
