import { memo } from "../core/memo.ts";
import { Cache } from "./cache.ts";
import { CORES, concurrencyLimit, HEAVY_CONCURRENCY, type Limit } from "./concurrency.ts";
import { ModelWorker } from "./model-worker.ts";
import type { Settings } from "./settings.ts";
import { shippedFile } from "./shipped.ts";

/** What all the work of one session shares: its settings, the cache, the queues and the model processes. */
export class Runtime {
  readonly settings: Settings;
  readonly cache: Cache;
  /** For work that keeps the processor busy for long. It must not wait for other heavy work. */
  readonly heavy: Limit = concurrencyLimit(HEAVY_CONCURRENCY);
  /** For short work that somebody is waiting to see, such as a probe or one frame. */
  readonly light: Limit = concurrencyLimit(CORES + 1);
  /** What work that is under way has found so far, by a name of its own choosing. */
  readonly interim = new Map<string, unknown>();
  readonly #queues = new Map<string, Limit>();
  readonly #workers = new Map<string, ModelWorker<unknown>>();

  constructor(settings: Settings) {
    this.settings = settings;
    this.cache = new Cache(settings.cacheFolder, settings.cacheBytes);
  }

  /** The queue with this name, which runs `concurrency` tasks at once. */
  queue(name: string, concurrency: number): Limit {
    return memo(this.#queues, name, () => concurrencyLimit(concurrency));
  }

  /**
   * The child process for a built module, such as `models/faces/yunet.js`. It ends when it has been idle.
   * Each `copy` is a process of its own, for work that runs on several cores at once.
   */
  worker<Module>(path: string, idleSeconds?: number, copy = 0): ModelWorker<Module> {
    const start = (): ModelWorker<unknown> => new ModelWorker(shippedFile(`dist/${path}`), idleSeconds);
    return memo(this.#workers, `${path}#${copy}`, start) as ModelWorker<Module>;
  }
}
