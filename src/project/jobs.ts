import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../core/digest.ts";
import { Failure } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { Job, type Work } from "./job.ts";
import { isUnfinished, type JobState, type JobStore } from "./job-store.ts";

const POLL_MILLISECONDS = 200;
const CANCEL_WAIT_SECONDS = 3;

/** Starts, joins, follows and cancels jobs: this process's own, and those of others that share its project. */
export class Jobs {
  readonly #store: () => JobStore;
  readonly #own = new Map<string, Job>();

  /** `store` gives the current project's. */
  constructor(store: () => JobStore) {
    this.#store = store;
  }

  /** Starts work that nobody waits for. */
  start(kind: string, work: Work): JobState {
    const job = this.#launch(kind, crypto.randomUUID(), work);
    job.announce();
    return job.state;
  }

  /**
   * Starts work, or joins the job that is already doing `call`, and waits a while. If the caller gives up
   * on a job that nobody else knows of, it is cancelled.
   */
  async run(kind: string, call: unknown, work: Work, seconds: number, caller: Task): Promise<JobState> {
    const key = digest([kind, call]);
    const own = [...this.#own.values()].find(
      (job) => job.key === key && isUnfinished(job.state) && !job.stopping,
    );
    const elsewhere = own ? undefined : this.#store().unfinished(key);
    if (elsewhere && !this.#own.has(elsewhere.id)) return this.wait(elsewhere.id, seconds, caller);
    const job = own ?? this.#launch(kind, key, work);
    job.waiters++;
    const state = await follow(() => job.state, job.finished, seconds, caller);
    job.waiters--;
    if (!isUnfinished(state)) return state;
    if (!caller.signal.aborted) job.announce();
    else if (!job.announced && job.waiters === 0) job.cancel();
    return state;
  }

  /** A job's state once it has ended, or after `seconds`. */
  wait(id: string, seconds: number, caller: Task): Promise<JobState> {
    const own = this.#own.get(id);
    return follow(() => own?.state ?? this.#stored(id), own?.finished, seconds, caller);
  }

  async cancel(id: string, caller: Task): Promise<JobState> {
    this.#own.get(id)?.cancel();
    this.#store().requestCancel(id);
    return this.wait(id, CANCEL_WAIT_SECONDS, caller);
  }

  #launch(kind: string, key: string, work: Work): Job {
    const store = this.#store();
    const job = new Job(store, kind, key, work);
    this.#own.set(job.state.id, job);
    void job.finished.then(() => this.#own.delete(job.state.id));
    return job;
  }

  #stored(id: string): JobState {
    const state = this.#store().get(id);
    if (state) return state;
    throw new Failure("unknown_job", `This project has no job "${id}". Use a job_id from an earlier reply.`, {
      field: "job_id",
      value: id,
    });
  }
}

async function follow(
  read: () => JobState,
  finished: Promise<void> | undefined,
  seconds: number,
  caller: Task,
): Promise<JobState> {
  const deadline = performance.now() + seconds * 1000;
  for (;;) {
    const state = read();
    const left = deadline - performance.now();
    if (!isUnfinished(state) || left <= 0 || caller.signal.aborted) return { ...state };
    caller.report(state.progress, state.activity ?? state.status);
    await Promise.race([sleep(Math.min(left, POLL_MILLISECONDS)), ...(finished ? [finished] : [])]);
  }
}
