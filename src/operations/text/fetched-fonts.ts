import { copyFile } from "node:fs/promises";
import { basename, join } from "node:path";
import prettyBytes from "pretty-bytes";
import { fetchModelFile, findModelFile } from "../../models/download.ts";
import { onGithub } from "../../models/github.ts";
import { installOnce } from "../../models/install.ts";
import type { Resources } from "../context.ts";
import { type Font, sharedFontsIn } from "./font.ts";
import type { NotoFile } from "./noto.ts";

type Fetcher = Pick<Resources, "runtime" | "task">;

/** Where a font is, if it is in the models folder. */
export function findFontFile(
  { runtime: { settings } }: Fetcher,
  file: NotoFile,
): Promise<string | undefined> {
  return findModelFile(onGithub(file, settings), settings);
}

/** Downloads a font into the models folder. Its size is said first, and in all reports of progress. */
export function fetchFontFile({ runtime: { settings }, task }: Fetcher, file: NotoFile): Promise<string> {
  const activity = `Downloading the font for ${file.name} (${prettyBytes(file.bytes)})`;
  task.report(0, activity);
  return fetchModelFile(onGithub(file, settings), settings, {
    signal: task.signal,
    report: () => task.report(0, activity),
  });
}

/**
 * The faces of a fetched file. It is too large to put in every script, so libass is pointed to a folder.
 * libass reads all that the folder holds, and so gets one with only fonts in it.
 */
export async function fetchedFontsIn({ runtime, task }: Fetcher, path: string): Promise<Font[]> {
  const folder = join(runtime.settings.modelsFolder, "built", "fonts");
  const copy = await installOnce(join(folder, basename(path)), task.signal, (draft) => copyFile(path, draft));
  return (await sharedFontsIn(copy)).map((font) => ({ ...font, folder }));
}
