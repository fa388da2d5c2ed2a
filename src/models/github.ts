import type { Settings } from "../runtime/settings.ts";
import type { PinnedFile } from "./download.ts";

/** Completes the address of a file that is given as `OWNER/REPOSITORY/COMMIT/PATH`. */
export function onGithub(file: PinnedFile, { githubFiles }: Settings): PinnedFile {
  return { ...file, url: `${githubFiles.replace(/\/$/, "")}/${file.url}` };
}
