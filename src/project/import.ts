import type { Findings } from "../core/findings.ts";
import { CORES, concurrencyLimit } from "../runtime/concurrency.ts";
import { type Asset, isMissing } from "./assets.ts";
import type { ProjectContext } from "./context.ts";
import { isFolder, mediaFilesIn } from "./media-files.ts";
import type { Project } from "./project.ts";

/** An asset as replies give it. */
export type AssetEntry = Pick<Asset, "id" | "path" | "kind" | "duration" | "bin" | "tags"> & {
  /** Once it has been analysed: the part of its scene ids before the `#`. */
  label?: string;
  audio_track?: number;
  missing?: true;
};

/** Where assets go, and how they are marked. An empty `bin` takes them out of theirs. */
export interface Filing {
  bin?: string | undefined;
  tags?: readonly string[] | undefined;
  remove_tags?: readonly string[] | undefined;
}

/** Makes assets of files, and of the media in folders. A file that fails goes to `findings` and loses no other. */
export async function importAssets(
  context: ProjectContext,
  paths: readonly string[],
  findings: Findings,
  filing: Filing = {},
): Promise<Asset[]> {
  const { task, project, media } = context;
  const place = { field: "import" };
  const files: string[] = [];
  for (const typed of paths)
    files.push(...((await findings.attempt(place, () => filesAt(context, typed))) ?? []));
  const limit = concurrencyLimit(CORES + 1);
  let done = 0;
  const opening = files.map((path) =>
    limit(task.signal, async () => {
      const source = await findings.attempt(place, () => media.openAsItIs(path));
      task.report(++done / files.length, "importing");
      return source ?? [];
    }),
  );
  const sources = (await Promise.all(opening)).flat();
  return project.atomically(() =>
    sources.map((source) => fileAsset(project, project.assets.assetFor(source), filing)),
  );
}

/** Saves an asset as imported, in its bin and with its tags. */
export function fileAsset(
  { assets }: Project,
  asset: Asset,
  { bin, tags = [], remove_tags = [] }: Filing,
): Asset {
  return assets.save({
    ...asset,
    imported: true,
    bin: bin === undefined ? asset.bin : bin || null,
    tags: [...new Set([...asset.tags, ...tags])].filter((tag) => !remove_tags.includes(tag)),
  });
}

export function assetEntry({ id, path, kind, duration, bin, tags, label, audioTrack }: Asset): AssetEntry {
  return {
    ...{ id, path, kind, duration, bin, tags },
    ...(label !== null && { label }),
    ...(audioTrack !== null && { audio_track: audioTrack }),
    ...(isMissing(path) && { missing: true }),
  };
}

async function filesAt(context: ProjectContext, typed: string): Promise<string[]> {
  const path = context.media.locateSource(typed);
  return (await isFolder(path)) ? (await mediaFilesIn(path)).map((found) => found.path) : [path];
}
