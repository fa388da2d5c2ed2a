import { z } from "zod";
import { organizeAssets } from "../../api/project/assets.ts";
import { defineTool, type Tool } from "../tool.ts";

const strings = z.array(z.string().min(1)).optional();

export const ASSET_TOOLS: readonly Tool[] = [
  defineTool({
    name: "organize_assets",
    title: "Import and organise assets",
    description:
      "Imports video, photos and sound, and gives their asset ids. bin and tags apply to what is imported and to asset_ids. Files on disk never move.",
    effect: "adds",
    whileRunning: {},
    input: {
      import: strings.describe("Files or folders."),
      asset_ids: strings,
      bin: z.string().max(200).optional().describe('Made if new. "" is no bin.'),
      tags: strings,
      remove_tags: strings,
      relink: z
        .array(
          z.strictObject({ asset_id: z.string(), path: z.string(), allow_different: z.boolean().optional() }),
        )
        .optional()
        .describe("New paths for moved files. The content must match unless allow_different."),
    },
    run: organizeAssets,
  }),
];
