import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { scratchFolder } from "../support/folders.ts";

/** Writes a new file and returns its path. */
export async function fileOf(name, content) {
  const path = join(scratchFolder(), name);
  await writeFile(path, content);
  return path;
}

/** Changes a file's bytes, given where a marker last occurs in them. */
export async function patched(path, marker, change) {
  const bytes = await readFile(path);
  change(bytes, bytes.lastIndexOf(marker));
  await writeFile(path, bytes);
  return path;
}

/** Files end to end, as `cat` joins them. */
export async function joined(name, ...paths) {
  return fileOf(name, Buffer.concat(await Promise.all(paths.map((path) => readFile(path)))));
}
