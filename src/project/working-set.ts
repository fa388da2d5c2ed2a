import { Failure } from "../core/problem.ts";
import { type Analysed, type AssetStore, isMissing } from "./assets.ts";

export function nothingAnalysed(): Failure {
  return new Failure("nothing_analysed", "Nothing has been analysed yet. Call analyze_video first.");
}

/** What this process has analysed or, until it analyses something, the project's last such set. */
export class WorkingSet {
  /** The analysis stages that are under way, by path. */
  readonly running = new Map<string, Set<string>>();
  /** Goes up whenever an analysis ends, so that what was derived from the last can be dropped. */
  analyses = 0;
  readonly #assets: AssetStore;
  /** The label of each path, in the order of asking; null until its shots are known. */
  readonly #labels = new Map<string, string | null>();

  constructor(assets: AssetStore) {
    this.#assets = assets;
  }

  /** Keeps a place for a file, so that the catalog's order is the order of asking, not of finishing. */
  reserve(path: string): void {
    if (!this.#labels.has(path)) this.#labels.set(path, null);
  }

  /** A file that has been moved or renamed takes the place of its old self. */
  add(...assets: readonly Analysed[]): void {
    for (const { path, label, fingerprint } of assets) {
      for (const old of this.#assets.withContent(fingerprint)) {
        if (this.#labels.get(old.path) === old.label && isMissing(old.path)) this.#labels.delete(old.path);
      }
      for (const [oldPath, old] of this.#labels)
        if (old === label && oldPath !== path) this.#labels.delete(oldPath);
      this.#labels.set(path, label);
    }
    this.#assets.saveWorkingSet(this.#own());
  }

  assets(): Analysed[] {
    const own = this.#own();
    if (own.length === 0 && this.running.size === 0) return this.#assets.lastWorkingSet();
    return own.flatMap((label) => this.#assets.labelled(label) ?? []);
  }

  #own(): string[] {
    return [...this.#labels.values()].filter((label) => label !== null);
  }
}
