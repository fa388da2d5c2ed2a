import { z } from "zod";
import { cursor } from "./shared/fields.ts";
import { projectView } from "./shared/project-view.ts";
import { defineTool, type RequestOf } from "./shared/tool.ts";

/** The project's settings, tracks, bins, assets and jobs. */
export const inspectProject = defineTool({
  name: "inspect_project",
  title: "Inspect the project",
  description: "The project's settings, tracks, bins, assets and jobs. bin and tag filter the assets.",
  group: "projects",
  inProject: true,
  effect: "reads",
  input: { bin: z.string().optional(), tag: z.string().optional(), cursor },
  run: (query, context) => projectView(context, query),
});

export type ProjectQuery = RequestOf<typeof inspectProject>;
