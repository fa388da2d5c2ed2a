import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../server.ts";

export const FIXTURES: string = join(ROOT, "fixtures/format-1");

/** Stands for the media folder in the fixtures. */
export const PLACEHOLDER = "{MEDIA}";

export interface Place {
  home: string;
  media: string;
  /** The default project's database. */
  store: string;
}

/** Sets up a new home and a copy of the media in a folder. */
export function placeIn(folder: string): Place {
  const [home, media] = [join(folder, "home"), join(folder, "media")];
  cpSync(join(FIXTURES, "media"), media, { recursive: true });
  cpSync(join(ROOT, "fixtures/speech.opus"), join(media, "speech.opus"));
  const project = join(home, "projects/default/.reelwright");
  mkdirSync(project, { recursive: true });
  return { home, media, store: join(project, "project.sqlite") };
}
