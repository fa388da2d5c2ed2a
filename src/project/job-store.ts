import type Database from "better-sqlite3";
import { type Problem, problem, systemCode } from "../core/problem.ts";
import type { Inputs } from "./inputs.ts";

export type JobStatus = "queued" | "running" | "done" | "failed" | "cancelled" | "stale";

export interface JobState {
  id: string;
  /** The tool that started it. */
  kind: string;
  status: JobStatus;
  /** From 0 to 1. */
  progress: number;
  etaSeconds: number | null;
  activity: string | null;
  /** What the call would have returned, once it is done. */
  result: object | null;
  errors: readonly Problem[];
}

interface Row extends Omit<JobState, "result" | "errors"> {
  outcome: string | null;
  ownerPid: number;
  leaseUntil: number;
}

const LEASE_MILLISECONDS = 15_000;
const KEPT_JOBS = 200;
const JOBS = `SELECT id, kind, status, progress, eta_seconds AS etaSeconds, activity, outcome,
  owner_pid AS ownerPid, lease_until AS leaseUntil FROM jobs`;

export function isUnfinished({ status }: Pick<JobState, "status">): boolean {
  return status === "queued" || status === "running";
}

/** Jobs as every server that shares a project sees them. */
export class JobStore {
  readonly #database: () => Database.Database;

  constructor(database: () => Database.Database) {
    this.#database = database;
  }

  /** Writes the state of a job that this process owns, and renews its lease. */
  save({ result, errors, ...state }: JobState, key: string, inputs: Inputs): void {
    const database = this.#database();
    const outcome = isUnfinished(state) ? null : JSON.stringify({ result, errors });
    database
      .prepare(
        `INSERT INTO jobs VALUES (:id, :kind, :key, :status, :progress, :etaSeconds, :activity, :now, :pid, :lease, 0, :outcome, :inputs)
         ON CONFLICT DO UPDATE SET status = :status, progress = :progress, eta_seconds = :etaSeconds,
           activity = :activity, lease_until = :lease, outcome = :outcome, inputs = :inputs`,
      )
      .run({
        ...state,
        key,
        outcome,
        inputs: JSON.stringify(outcome ? [] : [...inputs]),
        now: Date.now(),
        pid: process.pid,
        lease: Date.now() + LEASE_MILLISECONDS,
      });
    if (outcome) {
      const old = "SELECT id FROM jobs ORDER BY lease_until DESC LIMIT -1 OFFSET ?";
      database
        .prepare(`DELETE FROM jobs WHERE lease_until < ? AND id IN (${old})`)
        .run(Date.now(), KEPT_JOBS);
    }
  }

  get(id: string): JobState | undefined {
    return this.#select("WHERE id = ?", id)[0];
  }

  /** The jobs for the same call that living servers are working on, with what each has read so far. */
  unfinished(key: string): { id: string; inputs: Inputs }[] {
    const inputs = this.#database().prepare<[string], string>("SELECT inputs FROM jobs WHERE id = ?").pluck();
    return this.#select("WHERE key = ? AND outcome IS NULL AND NOT cancel_requested", key)
      .filter(isUnfinished)
      .map(({ id }) => ({ id, inputs: new Map(JSON.parse(inputs.get(id) ?? "[]")) }));
  }

  /** Newest first. */
  recent(count: number): JobState[] {
    return this.#select("ORDER BY created_at DESC LIMIT ?", count);
  }

  requestCancel(id: string): void {
    this.#database().prepare("UPDATE jobs SET cancel_requested = 1 WHERE id = ?").run(id);
  }

  cancelRequested(id: string): boolean {
    return Boolean(
      this.#database().prepare("SELECT cancel_requested FROM jobs WHERE id = ?").pluck().get(id),
    );
  }

  #select(condition: string, value: string | number): JobState[] {
    return this.#database().prepare<[string | number], Row>(`${JOBS} ${condition}`).all(value).map(stateOf);
  }
}

function stateOf({ outcome, ownerPid, leaseUntil, ...state }: Row): JobState {
  if (outcome) return { ...state, ...JSON.parse(outcome) };
  if (leaseUntil > Date.now() && isAlive(ownerPid)) return { ...state, result: null, errors: [] };
  const message = "The server that ran this job has died. Make the call again: finished work is kept.";
  return {
    ...state,
    status: "stale",
    etaSeconds: null,
    result: null,
    errors: [problem("job_stale", message)],
  };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}
