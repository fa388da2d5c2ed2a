import { z } from "zod";
import { commandList, outlineOf } from "./shared/outline.ts";
import { COMMANDS, runBatch } from "./shared/run-batch.ts";
import { defineTool } from "./shared/tool.ts";

const INTRODUCTION = `Edits the timeline with commands {type, ...}: all apply, or none, and the reply gives failed_index. Times are seconds. Track 1 is lowest; tracks composite and mix. New clips are clip_001, clip_002... (next_clip_id), usable in the same batch. After it, clips on a track may not overlap. On add_clip, trim, delete and effects, ripple: true moves the track's later clips with the change; all_tracks: true (on transitions too) moves every track. Captions, markers and effects' windows stay with their footage; removed lists what went.`;

/** Clients cut a description at 2,000 characters, so the later commands are described on `operations`. */
const DESCRIBED_FIRST = 13;

const help = COMMANDS.map(({ name, help }) => `${name} ${help}`);
const properties = Object.fromEntries(COMMANDS.flatMap(({ schema }) => Object.entries(outlineOf(schema))));

/** Applies all of a batch or none of it, and none if the timeline is no longer at `expected_revision`. */
export const performEdit = defineTool({
  name: "perform_edit",
  title: "Edit the timeline",
  description: [INTRODUCTION, ...help.slice(0, DESCRIBED_FIRST), "More under operations."].join("\n"),
  group: "projects",
  inProject: true,
  job: { pending: { ok: false }, joins: "announced" },
  effect: "replaces",
  input: {
    operations: commandList({
      description: help.slice(DESCRIBED_FIRST).join("\n"),
      items: { type: "object", properties, required: ["type"] },
    }),
    expected_revision: z.int().optional().describe("Refuse if the timeline has changed since."),
  },
  run: (request, context) => runBatch(request, context, true),
});
