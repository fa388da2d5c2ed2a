import { BUDGET, countWithin } from "../../core/budget.ts";
import { shownSeconds } from "../../core/time.ts";
import { tracksFrames } from "../../edit/edit.ts";
import type { CanvasEntry } from "../../edit/entries.ts";
import { canvasEntry } from "../../edit/entries.ts";
import { readEdit } from "../../edit/stored.ts";
import type { ProjectContext } from "../../project/context.ts";
import type { AssetEntry } from "../../project/import.ts";
import { assetEntry } from "../../project/import.ts";
import type { JobStatus } from "../../project/job-store.ts";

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

const PAGE_TOKENS = BUDGET.tokens - 2000;
const JOBS_LISTED = 10;

export function projectView(
  context: ProjectContext,
  {
    bin,
    tag,
    cursor = 0,
  }: { bin?: string | undefined; tag?: string | undefined; cursor?: number | undefined } = {},
): ProjectView {
  const { project, session } = context;
  const { revision, edit } = readEdit(context);
  const assets = project.assets
    .imported()
    .filter(
      (asset) => (bin === undefined || (asset.bin ?? "") === bin) && (!tag || asset.tags.includes(tag)),
    );
  const rest = assets.slice(cursor).map(assetEntry);
  const page = rest.slice(0, countWithin(rest, PAGE_TOKENS));
  return {
    name: project.name,
    folder: project.folder,
    projects: session.projectNames(),
    revision,
    duration: shownSeconds(tracksFrames(edit), edit.canvas.rate),
    settings: canvasEntry(edit),
    tracks: edit.tracks.map(({ clips, volume, muted }, index) => ({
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
