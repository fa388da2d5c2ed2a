import { commandList } from "./shared/outline.ts";
import { runBatch } from "./shared/run-batch.ts";
import { defineTool, type RequestOf } from "./shared/tool.ts";

/** What `performEdit` would do, with nothing changed. */
export const proposeEdit = defineTool({
  name: "propose_edit",
  title: "Try an edit",
  description: "Says what perform_edit would do with the same operations, and changes nothing.",
  group: "projects",
  inProject: true,
  job: { pending: { ok: false } },
  effect: "reads",
  input: { operations: commandList({ items: { type: "object" } }) },
  run: (request, context) => runBatch(request, context, false),
});

export type BatchRequest = RequestOf<typeof proposeEdit>;
