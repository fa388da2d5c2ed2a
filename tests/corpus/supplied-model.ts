import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { CORPUS, MODELS } from "../support/folders.ts";

/** The folder that has a model which is not on the hub: the one beside the corpus, or the tests' own. */
export function folderWith({ url }) {
  const folders = CORPUS ? [join(CORPUS, "../models"), MODELS] : [];
  return folders.find((folder) => existsSync(join(folder, basename(url))));
}
