import { existsSync } from "node:fs";
import { Failure } from "../../core/problem.ts";
import { type Change, type History, UNDOABLE_CHANGES } from "../../project/history.ts";
import type { Session } from "../session.ts";
import { projectNamed } from "./projects.ts";

export interface HistoryRequest {
  /** A project that `open_project` made. Default: the session's current one. */
  name?: string | undefined;
}

const NOTHING_TO = {
  undo: `There is nothing to undo. Only the last ${UNDOABLE_CHANGES} changes can be undone.`,
  redo: "There is nothing to redo. A new change ends what could be redone.",
};

/** Takes back the last change to the timeline, or makes it again. A running server sees it at once. */
export function stepHistory(
  session: Session,
  direction: "undo" | "redo",
  request: HistoryRequest = {},
): { revision: number; summary: string } {
  const step = historyOf(session, request).step(direction);
  if (step) return step;
  throw new Failure(`nothing_to_${direction}`, `${NOTHING_TO[direction]} For a named project, add --name.`);
}

export function listHistory(
  session: Session,
  request: HistoryRequest = {},
): { revision: number; changes: Change[] } {
  const history = historyOf(session, request);
  return { revision: history.current().revision, changes: history.changes() };
}

function historyOf(session: Session, { name }: HistoryRequest): History {
  if (name === undefined) return session.project.history;
  const project = projectNamed(session, name);
  if (existsSync(project.ownFolder)) return project.history;
  const message = `There is no project "${name}" in ${session.projectsFolder}. Check the name, and --project.`;
  throw new Failure("unknown_project", message, { field: "name", value: name });
}
