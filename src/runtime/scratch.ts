import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { withTemporary } from "./children.ts";

const ABANDONED_MILLISECONDS = 3 * 24 * 3600_000;

/** Runs `work` with a new folder in `scratch`. If that is deleted under it, it runs again. */
export function withFolderIn<T>(scratch: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = join(scratch, crypto.randomUUID());
  const attempt = (): Promise<T> => mkdir(folder, { recursive: true }).then(() => work(folder));
  return withTemporary(folder, () =>
    attempt().catch((error: unknown) => (existsSync(folder) ? Promise.reject(error) : attempt())),
  );
}

/** Removes the scratch folders that nobody could: those of a machine that lost its power. */
export function sweep(scratch: string): void {
  for (const name of readdirSync(scratch)) {
    const path = join(scratch, name);
    const usedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - usedAt > ABANDONED_MILLISECONDS) rmSync(path, { recursive: true, force: true });
  }
}
