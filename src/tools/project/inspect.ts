import { z } from "zod";
import { inspectFrame } from "../../api/project/inspect-frame.ts";
import { inspectMedia } from "../../api/project/inspect-media.ts";
import { inspectTimeline } from "../../api/project/inspect-timeline.ts";
import { inspectProject, openProject } from "../../api/project/projects.ts";
import { time } from "../../timeline/commands/command.ts";
import { defineTool, type Tool } from "../tool.ts";

const cursor = z.int().min(0).optional().describe("A reply's next_cursor.");
const optionalText = z.string().optional();

export const INSPECT_TOOLS: readonly Tool[] = [
  defineTool({
    name: "open_project",
    title: "Open a project",
    description:
      'Opens or creates a named project, with its own assets and timeline. A server starts in "default".',
    effect: "adds",
    input: { name: z.string() },
    run: openProject,
  }),
  defineTool({
    name: "inspect_project",
    title: "Inspect the project",
    description: "The project's settings, tracks, bins, assets and jobs. bin and tag filter the assets.",
    effect: "reads",
    input: { bin: optionalText, tag: optionalText, cursor },
    run: inspectProject,
  }),
  defineTool({
    name: "inspect_media",
    title: "Inspect a file",
    description:
      "The size, codec, duration, rate and streams of an asset or any file; for music, its tempo and beats.",
    effect: "reads",
    whileRunning: {},
    input: {
      asset_id: optionalText,
      path: optionalText,
      beats: z.boolean().optional().describe("Find them in a video too."),
    },
    run: inspectMedia,
  }),
  defineTool({
    name: "inspect_timeline",
    title: "Inspect the timeline",
    description:
      "The timeline's revision, its clips and captions in order of time, its gaps (no picture), and any missing media.",
    effect: "reads",
    input: { cursor },
    run: inspectTimeline,
  }),
  defineTool({
    name: "inspect_frame",
    title: "See a frame",
    description: "Shows the timeline at a time in seconds, as it will export; or an asset.",
    effect: "reads",
    input: { time, asset_id: optionalText },
    run: inspectFrame,
  }),
];
