import type { Session } from "../../api/session.ts";
import { wholeCatalog } from "../../api/whole-catalog.ts";
import type { Task } from "../../core/task.ts";
import type { Answer } from "../answer.ts";
import { clock, table } from "../text.ts";

export interface CatalogOptions {
  mode?: "visual" | "speech";
}

export async function catalog(
  session: Session,
  sources: readonly string[],
  { mode }: CatalogOptions,
  task: Task,
): Promise<Answer> {
  const data = await wholeCatalog(session, { sources, mode }, task);
  const rows = data.scenes.map(({ id, start, end, caption, transcript }) => [
    id,
    clock(start, 2),
    clock(end, 2),
    caption || transcript,
  ]);
  return { data, lines: table(rows), warnings: data.warnings };
}
