import { exportAnalysis, importAnalysis } from "../api/saved-analysis.ts";
import { filePath } from "../operations/fields.ts";
import { overwrite } from "./plans.ts";
import { defineTool, type Tool } from "./tool.ts";

export const SAVED_ANALYSIS_TOOLS: readonly Tool[] = [
  defineTool({
    name: "export_analysis",
    title: "Save an analysis",
    description: "Saves a source's analysis as JSON, for another machine. On this one it is cached anyway.",
    effect: "replaces",
    input: { source: filePath, output_path: filePath, overwrite },
    run: exportAnalysis,
  }),
  defineTool({
    name: "import_analysis",
    title: "Load an analysis",
    description:
      "Loads a file from export_analysis in place of analysing its source, which must be unchanged.",
    effect: "adds",
    whileRunning: {},
    input: {
      path: filePath,
      source: filePath.optional().describe("Where the source is now, if it has moved."),
    },
    run: importAnalysis,
  }),
];
