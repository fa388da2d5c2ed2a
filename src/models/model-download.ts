import type { Task } from "../core/task.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Settings } from "../runtime/settings.ts";

/** A model that is fetched at first use, as `setup` and `doctor` see it. */
export interface ModelDownload {
  name(settings: Settings): string;
  /** The size of its download. A model that the settings choose gives what is left to fetch. */
  readonly megabytes: number | ((settings: Settings) => number);
  /** Where it is, or would be. */
  find(settings: Settings): string | undefined | Promise<string | undefined>;
  fetch(runtime: Runtime, task: Task): Promise<unknown>;
}

export function megabytesOf({ megabytes }: ModelDownload, settings: Settings): number {
  return typeof megabytes === "number" ? megabytes : megabytes(settings);
}
