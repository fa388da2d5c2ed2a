import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../core/digest.ts";
import { Failure } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { Job, type Work } from "./job.ts";
import type { JobState } from "./job-store.ts";
import { isUnfinished } from "./job-store.ts";
import type { Project } from "./project.ts";
import { areUnchanged } from "./staleness.ts";

const POLL_MILLISECONDS = 200;
const CANCEL_WAIT_SECONDS = 3;

/**
 * Which unfinished job a repeated call joins. With `any`, one in any server. With `own`, it waits for another
 * server's and then runs, as its work changes its own server. With `announced`, only one whose id has been given
 * out: until then, a second call is a second change and not a retry.
 */
export type Joining = "any" | "own" | "announced";

export interface JobRequest {
  project: Project;
  /** The tool's name. */
  kind: string;
  args: unknown;
  joins: Joining;
  work: Work;
}

/** Starts, joins, follows and cancels jobs: this process's own, and those of others that share a project. */
export class Jobs {
  readonly #projects: () => Iterable<Project>;
  readonly #own = new Map<string, { job: Job; project: Project }>();

  /** `projects` gives those in which to look for a job's id, the likeliest first. */
  constructor(projects: () => Iterable<Project>) {
    this.#projects = projects;
  }

  /** Starts work that no other call joins. */
  start(project: Project, kind: string, work: Work): Job {
    return this.#launch(project, kind, crypto.randomUUID(), work);
  }

  /**
   * Starts work, or joins the job of an equal call whose inputs have not changed, and waits a while. If the
   * caller gives up on a job that nobody else knows of, it is cancelled.
   */
  async run(request: JobRequest, seconds: number, caller: Task): Promise<JobState> {
    const { project, kind, args, joins } = request;
    const key = digest([kind, project.folder, args]);
    const deadline = performance.now() + seconds * 1000;
    const own = (): Job | undefined =>
      [...this.#own.values()]
        .map(({ job }) => job)
        .filter((job) => job.key === key && isUnfinished(job.state) && !job.stopping)
        .find((job) => (joins !== "announced" || job.announced) && areUnchanged(job.inputs, project));
    const elsewhere =
      own() || joins === "announced"
        ? undefined
        : project.jobs
            .unfinished(key)
            .find(({ id, inputs }) => !this.#own.has(id) && areUnchanged(inputs, project));
    let { work } = request;
    if (elsewhere && joins === "own") {
      work = (task, inputs) => this.wait(elsewhere.id, Infinity, task).then(() => request.work(task, inputs));
    } else if (elsewhere) {
      const state = await this.wait(elsewhere.id, seconds, caller);
      if (!wasAbandoned(state, project)) return state;
    }
    const job = own() ?? this.#launch(project, kind, key, work);
    job.waiters++;
    const state = await follow(() => job.state, job.finished, (deadline - performance.now()) / 1000, caller);
    job.waiters--;
    if (!isUnfinished(state)) return state;
    if (!caller.signal.aborted) job.announce();
    else if (!job.announced && job.waiters === 0) job.cancel();
    return state;
  }

  /** A job's state once it has ended, or after `seconds`. */
  wait(id: string, seconds: number, caller: Task): Promise<JobState> {
    const own = this.#own.get(id)?.job;
    const { jobs } = this.projectOf(id);
    return follow(() => own?.state ?? jobs.get(id) ?? unknownJob(id), own?.finished, seconds, caller);
  }

  async cancel(id: string, caller: Task): Promise<JobState> {
    this.#own.get(id)?.job.cancel();
    this.projectOf(id).jobs.requestCancel(id);
    return this.wait(id, CANCEL_WAIT_SECONDS, caller);
  }

  /** The project that a job was started in, which need not be the current one. */
  projectOf(id: string): Project {
    const own = this.#own.get(id);
    if (own) return own.project;
    for (const project of this.#projects()) if (project.jobs.get(id)) return project;
    return unknownJob(id);
  }

  #launch(project: Project, kind: string, key: string, work: Work): Job {
    const job = new Job(project.jobs, kind, key, work);
    this.#own.set(job.state.id, { job, project });
    // An outcome that the store could not take, as on a full disk, must still reach whoever asks for it.
    void job.finished.then(() => job.unrecorded || this.#own.delete(job.state.id));
    return job;
  }
}

/** Its server died, or its own caller left: nobody asked for it to stop. */
function wasAbandoned({ id, status }: JobState, { jobs }: Project): boolean {
  return (status === "stale" || status === "cancelled") && !jobs.cancelRequested(id);
}

function unknownJob(id: string): never {
  throw new Failure("unknown_job", `There is no job "${id}". Use a job_id from an earlier reply.`, {
    field: "job_id",
    value: id,
  });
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
