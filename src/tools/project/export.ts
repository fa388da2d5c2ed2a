import { z } from "zod";
import { inspectExportProgress, prepareExport } from "../../api/project/export.ts";
import { FORMAT_NAMES } from "../../api/project/formats.ts";
import { pixels } from "../../operations/fields.ts";
import { CODEC_NAMES } from "../../render/codecs/index.ts";
import { QUALITIES } from "../../render/encoding.ts";
import { jobId } from "../jobs.ts";
import { overwrite, plan } from "../plans.ts";
import { defineTool, type Tool, waitSeconds } from "../tool.ts";

export const EXPORT_TOOLS: readonly Tool[] = [
  defineTool({
    name: "prepare_export",
    title: "Export",
    description:
      "Queues an export of the timeline as it is now, or of plan: a video, subtitles, or a file for another editor (xml is Premiere's). " +
      "Follow its job_id with inspect_export_progress.",
    effect: "replaces",
    whileRunning: {},
    input: {
      output_path: z.string().min(1),
      format: z.enum(FORMAT_NAMES).optional().describe("Default: from the suffix."),
      codec: z.enum(CODEC_NAMES).optional().describe("Default: h264 in mp4, prores in mov."),
      width: pixels.optional().describe("One side keeps the shape."),
      height: pixels.optional(),
      bitrate: z.string().optional().describe('Such as "8M".'),
      quality: z.enum(QUALITIES).optional(),
      plan: plan.optional(),
      overwrite,
    },
    run: prepareExport,
  }),
  defineTool({
    name: "inspect_export_progress",
    title: "Follow an export",
    description: "An export's status, frames and estimate. It succeeded only if output_path is set.",
    effect: "reads",
    input: { job_id: jobId, wait_seconds: waitSeconds.describe("Seconds to wait for its end (default 0).") },
    run: inspectExportProgress,
  }),
];
