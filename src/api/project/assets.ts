import { existsSync } from "node:fs";
import { openSource } from "../../analysis/open-source.ts";
import type { Library } from "../../catalog/library.ts";
import { Findings } from "../../core/findings.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import { type Task, unwatched } from "../../core/task.ts";
import type { Source } from "../../media/source.ts";
import { type Asset, fileOf } from "../../project/assets.ts";
import { CORES, concurrencyLimit } from "../../runtime/concurrency.ts";
import { isFolder, mediaFilesIn } from "../media-files.ts";
import type { Session } from "../session.ts";

/** An asset as replies give it. */
export type AssetEntry = Omit<Asset, "fingerprint"> & { missing?: true };

/** Where assets go, and how they are marked. An empty `bin` takes them out of theirs. */
export interface Filing {
  bin?: string | undefined;
  tags?: readonly string[] | undefined;
  remove_tags?: readonly string[] | undefined;
}

export interface OrganizeRequest extends Filing {
  /** Files and folders. */
  import?: readonly string[] | undefined;
  asset_ids?: readonly string[] | undefined;
  relink?: readonly Relinking[] | undefined;
}

interface Relinking {
  asset_id: string;
  path: string;
  allow_different?: boolean | undefined;
}

export interface Organized {
  /** Those that the call touched. */
  assets: AssetEntry[];
  bins: string[];
  errors: Problem[];
  warnings: Problem[];
}

/** Imports, relinks and files assets. Whatever fails is an error, and the rest is still done. */
export async function organizeAssets(
  session: Session,
  request: OrganizeRequest,
  task: Task = unwatched(),
): Promise<Organized> {
  const library = session.library(task);
  const { project } = library.shelves;
  const findings = new Findings();
  const ids = new Set<string>();
  for (const [index, relinking] of (request.relink ?? []).entries()) {
    await findings.attempt({ location: `relink[${index}]` }, async () => {
      await relink(library, relinking, findings);
      ids.add(relinking.asset_id);
    });
  }
  for (const { id } of await importAssets(library, request.import ?? [], findings)) ids.add(id);
  for (const id of request.asset_ids ?? [])
    await findings.attempt({ field: "asset_ids" }, () => ids.add(assetNamed(library, id).id));
  const assets = project.atomically(() => {
    if (request.bin) project.assets.addBin(request.bin);
    return [...ids].map((id) => file(library, assetNamed(library, id), request));
  });
  const { errors, warnings } = findings;
  return { assets: assets.map(entryOf), bins: project.assets.bins(), errors, warnings };
}

/** Makes assets of files, and of the media in folders. A file that fails goes to `findings` and loses no other. */
export async function importAssets(
  library: Library,
  paths: readonly string[],
  findings: Findings,
  filing: Filing = {},
): Promise<Asset[]> {
  const { task, shelves } = library;
  const place = { field: "import" };
  const files: string[] = [];
  for (const typed of paths)
    files.push(...((await findings.attempt(place, () => filesAt(library, typed))) ?? []));
  const limit = concurrencyLimit(CORES + 1);
  let done = 0;
  const opening = files.map((path) =>
    limit(task.signal, async () => {
      const source = await findings.attempt(place, () => openAsItIs(library, path));
      task.report(++done / files.length, "importing");
      return source ?? [];
    }),
  );
  const sources = (await Promise.all(opening)).flat();
  return shelves.project.atomically(() =>
    sources.map((source) => file(library, shelves.project.assets.assetFor(source), filing)),
  );
}

export function assetNamed(library: Library, id: string): Asset {
  const asset = library.shelves.project.assets.get(id);
  if (asset) return asset;
  const message = `The project has no asset "${id}". Import the file with organize_assets, or find its id with inspect_project.`;
  throw new Failure("unknown_asset", message, { field: "asset_id", value: id });
}

/** An asset's file, which must still hold what was imported. */
export async function openAsset(library: Library, { id, path, fingerprint }: Asset): Promise<Source> {
  const facts = { field: "asset_id", value: id, detail: { path } };
  if (!existsSync(await library.locate(path))) {
    const message = `${id} is missing: there is no file ${path}. Relink it with organize_assets.`;
    throw new Failure("source_missing", message, facts);
  }
  const source = await openAsItIs(library, path);
  if (source.fingerprint === fingerprint) return source;
  const message = `${path} has changed since it was imported as ${id}. Relink it with organize_assets: to the original, or to this file with allow_different.`;
  throw new Failure("source_changed", message, facts);
}

export function entryOf({ fingerprint: _, ...asset }: Asset): AssetEntry {
  return existsSync(asset.path) ? asset : { ...asset, missing: true };
}

/** A file as it is now, whatever it held when it was analysed. */
export async function openAsItIs(library: Library, typed: string): Promise<Source> {
  return openSource(library.shelves.runtime, await library.locate(typed), library.task);
}

async function filesAt(library: Library, typed: string): Promise<string[]> {
  const path = await library.locate(typed);
  return (await isFolder(path)) ? (await mediaFilesIn(path)).map((found) => found.path) : [path];
}

async function relink(library: Library, relinking: Relinking, findings: Findings): Promise<void> {
  const source = await openAsItIs(library, relinking.path);
  const asset = assetNamed(library, relinking.asset_id);
  if (source.fingerprint !== asset.fingerprint) {
    const cause = `${source.path} is not the content that was imported as ${asset.id}.`;
    const facts = { field: "path", value: source.path };
    if (!relinking.allow_different)
      throw new Failure("source_changed", `${cause} To use it anyway, pass allow_different: true.`, facts);
    findings.warn("source_changed", `${cause} Its clips keep their times: check them.`, facts);
  }
  library.shelves.project.assets.save({ ...asset, ...fileOf(source) });
}

function file(library: Library, asset: Asset, { bin, tags = [], remove_tags = [] }: Filing): Asset {
  const filed = {
    ...asset,
    bin: bin === undefined ? asset.bin : bin || null,
    tags: [...new Set([...asset.tags, ...tags])].filter((tag) => !remove_tags.includes(tag)),
  };
  library.shelves.project.assets.save(filed);
  return filed;
}
