import { randomBytes } from "node:crypto";
import { roundTo } from "../core/numbers.ts";
import { problem, problemOf, problemsOf } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import type { Inputs } from "./inputs.ts";
import type { JobState, JobStatus, JobStore } from "./job-store.ts";

export type Work = (task: Task, inputs: Inputs) => Promise<object>;

/** How often a job looks for a cancel from another process. Every fourth time it also saves itself. */
const TICK_MILLISECONDS = 250;

/** The problems that end a job though nothing is wrong with its request. */
const ENDINGS: Record<string, JobStatus> = { job_stale: "stale", superseded: "cancelled" };

/** Work that this process is doing. It is stored once it has lasted a moment, or its id is given out. */
export class Job {
  readonly key: string;
  readonly state: JobState;
  readonly inputs: Inputs = new Map();
  readonly finished: Promise<void>;
  /** Callers that are waiting for it now. */
  waiters = 0;
  /** Whether anybody has been told its id. */
  announced = false;
  /** Whether the store lacks its latest state. */
  unrecorded = false;
  readonly #store: JobStore;
  readonly #stopper = new AbortController();
  #stored = false;
  #startedAt: number | undefined;

  constructor(store: JobStore, kind: string, key: string, work: Work) {
    this.#store = store;
    this.key = key;
    const id = `job_${randomBytes(5).toString("hex")}`;
    this.state = {
      id,
      kind,
      status: "queued",
      progress: 0,
      etaSeconds: null,
      activity: null,
      result: null,
      errors: [],
    };
    this.finished = this.#run(work);
  }

  get stopping(): boolean {
    return this.#stopper.signal.aborted;
  }

  announce(): void {
    this.announced = true;
    this.#inBackground(() => this.#save());
  }

  cancel(): void {
    this.#stopper.abort();
  }

  async #run(work: Work): Promise<void> {
    let ticks = 0;
    const timer = setInterval(() => this.#inBackground(() => this.#tick(ticks++)), TICK_MILLISECONDS);
    const report: Task["report"] = (fraction, activity) => this.#report(fraction, activity);
    const outcome = await work({ signal: this.#stopper.signal, report }, this.inputs).then(
      (result): Partial<JobState> => ({ status: "done", progress: 1, result }),
      (error: unknown): Partial<JobState> => {
        if (this.stopping)
          return { status: "cancelled", errors: [problem("cancelled", "The job was cancelled.")] };
        const errors = problemsOf(error);
        return { status: ENDINGS[errors[0]?.code ?? ""] ?? "failed", errors };
      },
    );
    clearInterval(timer);
    Object.assign(this.state, { etaSeconds: null, activity: null }, outcome);
    if (this.#stored || this.unrecorded) this.#inBackground(() => this.#save());
  }

  #report(fraction: number, activity: string | undefined): void {
    const { state } = this;
    if (state.status === "queued") state.status = "running";
    if (state.status !== "running") return;
    this.#startedAt ??= performance.now();
    state.progress = Math.max(state.progress, Math.min(roundTo(fraction, 4), 0.999));
    state.activity = activity ?? state.activity;
    const seconds = (performance.now() - this.#startedAt) / 1000;
    if (state.progress > 0.01)
      state.etaSeconds = roundTo((seconds * (1 - state.progress)) / state.progress, 1);
  }

  #tick(count: number): void {
    if (count % 4 === 0) this.#save();
    if (this.#store.cancelRequested(this.state.id)) this.cancel();
  }

  #save(): void {
    this.unrecorded = true;
    this.#store.save(this.state, this.key, this.inputs);
    this.unrecorded = false;
    this.#stored = true;
  }

  /** A store that cannot be written, as on a full disk, must not bring the server down. */
  #inBackground(step: () => void): void {
    try {
      step();
    } catch (error) {
      process.stderr.write(`reelwright: cannot record ${this.state.id}: ${problemOf(error).message}\n`);
    }
  }
}
