import type { Settings } from "../core/settings.ts";
import { Cache } from "./cache.ts";

/** What analysis and rendering need besides their input. */
export interface Workshop {
  readonly settings: Settings;
  readonly cache: Cache;
}

export function openWorkshop(settings: Settings): Workshop {
  return { settings, cache: new Cache(settings.cacheFolder, settings.cacheBytes) };
}
