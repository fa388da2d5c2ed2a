import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../core/digest.ts";
import { Failure } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { Job, type Work } from "./job.ts";
import { isUnfinished, type JobState, type JobStore } from "./job-store.ts";

const POLL_MILLISECONDS = 200;
const CANCEL_WAIT_SECONDS = 3;
/** Analysis adds to its own server's working set, so another's job cannot stand for it, only fill the cache. */
const CHANGES_ITS_SERVER = ["analyze_video"];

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
    const deadline = performance.now() + seconds * 1000;
    const secondsLeft = (): number => (deadline - performance.now()) / 1000;
    const own = (): Job | undefined =>
      [...this.#own.values()].find((job) => job.key === key && isUnfinished(job.state) && !job.stopping);
    const elsewhere = own() ? undefined : this.#store().unfinished(key);
    let steps = work;
    if (elsewhere && !this.#own.has(elsewhere.id)) {
      if (CHANGES_ITS_SERVER.includes(kind)) {
        steps = (task) => this.wait(elsewhere.id, Infinity, task).then(() => work(task));
      } else {
        const state = await this.wait(elsewhere.id, seconds, caller);
        if (!this.#wasAbandoned(state)) return state;
      }
    }
    const job = own() ?? this.#launch(kind, key, steps);
    job.waiters++;
    const state = await follow(() => job.state, job.finished, secondsLeft(), caller);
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

  /** Its server died, or its own caller left: nobody asked for it to stop. */
  #wasAbandoned({ id, status }: JobState): boolean {
    return (status === "stale" || status === "cancelled") && !this.#store().cancelRequested(id);
  }

  #launch(kind: string, key: string, work: Work): Job {
    const store = this.#store();
    const job = new Job(store, kind, key, work);
    this.#own.set(job.state.id, job);
    // An outcome that the store could not take, as on a full disk, must still reach whoever asks for it.
    void job.finished.then(() => job.unrecorded || this.#own.delete(job.state.id));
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
