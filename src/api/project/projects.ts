import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { countWithin } from "../../core/budget.ts";
import { Failure } from "../../core/problem.ts";
import { shownSeconds } from "../../core/time.ts";
import type { JobStatus } from "../../project/job-store.ts";
import { Project } from "../../project/project.ts";
import { timelineFrames } from "../../timeline/timeline.ts";
import { checkInside } from "../paths.ts";
import { DEFAULT_PROJECT, type Session } from "../session.ts";
import { type AssetEntry, entryOf } from "./assets.ts";
import { type CanvasEntry, canvasEntry } from "./entries.ts";

export interface ProjectView {
  name: string;
  folder: string;
  /** Every project that `open_project` can open. */
  projects: string[];
  revision: number;
  duration: number;
  settings: CanvasEntry;
  tracks: { track: number; clips: number; volume: number; mute: boolean }[];
  bins: string[];
  asset_count: number;
  assets: AssetEntry[];
  /** For the next page of assets; null on the last. */
  next_cursor: number | null;
  /** The latest, newest first. */
  jobs: { job_id: string; kind: string; status: JobStatus; progress: number }[];
}

export interface ProjectQuery {
  bin?: string | undefined;
  tag?: string | undefined;
  cursor?: number | undefined;
}

/** What every system takes as one folder's name, with nothing that a shell or a path would read into it. */
const SAFE_NAME = /^[\p{L}\p{N}_](?:[\p{L}\p{M}\p{N} ._-]{0,58}[\p{L}\p{M}\p{N}_-])?$/u;
const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
const PAGE_TOKENS = 12_000;
const JOBS_LISTED = 10;

/** Makes a named project the current one, and creates it if it is new. */
export function openProject(session: Session, request: { name: string }): ProjectView & { created: boolean } {
  const project = projectNamed(session, request.name);
  const created = !existsSync(project.ownFolder);
  if (project.folder !== session.project.folder) {
    // A store that cannot be opened must not become the current one.
    project.database();
    session.use(project);
  }
  return { created, ...inspectProject(session) };
}

/** The project of a name, which need not exist yet. */
export function projectNamed(session: Session, typed: string): Project {
  const name = typed.trim().normalize("NFC");
  if (!SAFE_NAME.test(name) || RESERVED_ON_WINDOWS.test(name)) {
    const message = `"${typed}" cannot name a project. Use up to 60 letters, digits, spaces, dots, hyphens and underscores, such as "trip-2".`;
    throw new Failure("invalid_name", message, { field: "name", value: typed });
  }
  const project = new Project(
    name === DEFAULT_PROJECT ? session.defaultFolder : join(session.projectsFolder, name),
  );
  if (session.options.project) checkInside(project.ownFolder, [session.defaultFolder]);
  return project;
}

export function inspectProject(session: Session, { bin, tag, cursor = 0 }: ProjectQuery = {}): ProjectView {
  const { project, projectsFolder } = session;
  const { revision, timeline } = project.history.current();
  const assets = project.assets
    .all()
    .filter(
      (asset) => (bin === undefined || (asset.bin ?? "") === bin) && (!tag || asset.tags.includes(tag)),
    );
  const rest = assets.slice(cursor).map(entryOf);
  const page = rest.slice(0, countWithin(rest, PAGE_TOKENS));
  const named = existsSync(projectsFolder) ? readdirSync(projectsFolder) : [];
  return {
    name: project.folder === session.defaultFolder ? DEFAULT_PROJECT : basename(project.folder),
    folder: project.folder,
    projects: [...new Set([DEFAULT_PROJECT, ...named.filter((name) => SAFE_NAME.test(name))])],
    revision,
    duration: shownSeconds(timelineFrames(timeline), timeline.canvas.rate),
    settings: canvasEntry(timeline),
    tracks: timeline.tracks.map(({ clips, volume, muted }, index) => ({
      track: index + 1,
      clips: clips.length,
      volume,
      mute: muted,
    })),
    bins: project.assets.bins(),
    asset_count: assets.length,
    assets: page,
    next_cursor: page.length < rest.length ? cursor + page.length : null,
    jobs: project.jobs
      .recent(JOBS_LISTED)
      .map(({ id, kind, status, progress }) => ({ job_id: id, kind, status, progress })),
  };
}
