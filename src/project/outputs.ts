import { Failure } from "../core/problem.ts";

/** A file that this session wrote. */
export interface Written {
  /** The state that it was left in. */
  stamp: string;
  /** The path that was asked for, before it got its suffix. */
  askedAs: string;
  /** When the call that wrote it was made. */
  calledAt: number;
}

/** The files that a session has written, and those that its calls are writing. */
export class Outputs {
  readonly written = new Map<string, Written>();
  readonly #writing = new Map<string, { calledAt: number; stopper: AbortController }>();

  /** Runs `write` as the one writer of a path. Of two calls, the later goes on and the earlier is stopped. */
  async alone<T>(path: string, calledAt: number, write: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const rival = this.#writing.get(path);
    if (rival && rival.calledAt > calledAt) throw superseded(path);
    rival?.stopper.abort();
    const own = { calledAt, stopper: new AbortController() };
    this.#writing.set(path, own);
    try {
      return await write(own.stopper.signal);
    } catch (error) {
      throw own.stopper.signal.aborted ? superseded(path) : error;
    } finally {
      if (this.#writing.get(path) === own) this.#writing.delete(path);
    }
  }
}

export function superseded(path: string): Failure {
  const message = `A later call writes to ${path}, so this one was stopped. To have both, give each a name of its own.`;
  return new Failure("superseded", message, { field: "output_path", value: path });
}
