import { z } from "zod";
import { GENERATION_SECONDS, prepareGeneration } from "../api/generation.ts";
import { LIMITS } from "../core/limits.ts";
import { defineTool, type Tool } from "./tool.ts";

export const GENERATION_TOOLS: readonly Tool[] = [
  defineTool({
    name: "prepare_generation",
    title: "Generate with ComfyUI",
    description:
      "Queues a workflow in the user's ComfyUI and gives a job_id. Wait with inspect_job_status: its images and videos become assets.",
    effect: "adds",
    openWorld: true,
    input: {
      workflow: z.unknown().meta({
        type: ["object", "string"],
        description: "In ComfyUI's API format, or the path of such a JSON file.",
      }),
      parameters: z
        .looseObject({})
        .optional()
        .describe('Inputs to set, by node id or title: {"6.text": "a fox", "3.seed": 7}.'),
      timeout_seconds: z.number().positive().max(LIMITS.seconds).default(GENERATION_SECONDS),
    },
    run: prepareGeneration,
  }),
];
