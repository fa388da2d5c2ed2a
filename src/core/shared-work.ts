import type { Task } from "./task.ts";

interface Run {
  watchers: Set<Task>;
  stopper: AbortController;
  // biome-ignore lint/suspicious/noExplicitAny: a key decides its result's type, which a map cannot express
  result: Promise<any>;
}

/** Lets callers that want the same thing share one run of it, which stops when the last of them leaves. */
export class SharedWork {
  readonly #runs = new Map<string, Run>();

  async join<T>(key: string, task: Task, work: (task: Task) => Promise<T>): Promise<T> {
    task.signal.throwIfAborted();
    const run = this.#runs.get(key) ?? this.#start(key, work);
    const watcher = { ...task };
    run.watchers.add(watcher);
    return new Promise<T>((resolve, reject) => {
      const leave = (): void => {
        run.watchers.delete(watcher);
        if (run.watchers.size > 0) {
          reject(task.signal.reason);
        } else {
          this.#runs.delete(key);
          run.stopper.abort(task.signal.reason);
        }
      };
      task.signal.addEventListener("abort", leave);
      run.result.then(resolve, reject).finally(() => task.signal.removeEventListener("abort", leave));
    });
  }

  #start(key: string, work: (task: Task) => Promise<unknown>): Run {
    const watchers = new Set<Task>();
    const stopper = new AbortController();
    const report: Task["report"] = (fraction, activity) => {
      for (const watcher of watchers) watcher.report(fraction, activity);
    };
    const result = work({ signal: stopper.signal, report }).finally(() => {
      if (!stopper.signal.aborted) this.#runs.delete(key);
    });
    const run = { watchers, stopper, result };
    this.#runs.set(key, run);
    return run;
  }
}
