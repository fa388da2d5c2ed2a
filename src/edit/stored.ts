import type { ProjectContext } from "../project/context.ts";
import type { Project } from "../project/project.ts";
import { type Edit, EMPTY_EDIT, editSchema } from "./edit.ts";

export interface Revision {
  revision: number;
  edit: Edit;
}

/** The edit that each project last held, so that a large one is not parsed for every call. */
const latest = new WeakMap<Project, Revision>();

/** A project's edit as it is, or as `steps` redos (or undos, if negative) would leave it. */
export function storedEdit(project: Project, steps = 0): Revision {
  const known = latest.get(project);
  if (steps === 0 && known?.revision === project.history.revision()) return known;
  const { revision, json } = project.history.read(steps);
  const read = { revision, edit: json === null ? EMPTY_EDIT : editSchema.parse(JSON.parse(json)) };
  if (steps === 0) latest.set(project, read);
  return read;
}

/** The project's edit, for a call that shows it or renders it. The session has then chosen this project. */
export function readEdit({ project, dependOn }: ProjectContext): Revision {
  project.chosen = true;
  dependOn({ kind: "timeline" });
  return storedEdit(project);
}

/**
 * Takes `steps` through the history, and then stores `change`, with the assets that it brings in. False, with
 * nothing changed, if the revision is no longer `base`.
 */
export function commitEdit(
  { project, media }: ProjectContext,
  base: number,
  steps: number,
  change: { edit: Edit; summary: string } | undefined,
): boolean {
  const stored = change && { json: JSON.stringify(change.edit), summary: change.summary };
  const isCommitted = project.atomically(() => {
    if (!project.history.commit(base, steps, stored)) return false;
    media.saveAdopted();
    return true;
  });
  if (isCommitted && change) latest.set(project, { revision: base + 1, edit: change.edit });
  return isCommitted;
}
