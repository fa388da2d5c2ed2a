import { z } from "zod";
import { Findings } from "../../core/findings.ts";
import { readInput } from "../../core/input.ts";
import { once } from "../../core/memo.ts";
import { clamp } from "../../core/numbers.ts";
import { Failure, failureOf, problemOf } from "../../core/problem.ts";
import type { Task } from "../../core/task.ts";
import { Session } from "../../project/session.ts";

/** How far a call is. */
export interface Progress {
  /** From 0 to 1. It never goes back, and a call that returns ends at 1. */
  fraction: number;
  /** Such as "encoding". */
  activity: string | undefined;
}

/** The second argument of every call. */
export interface CallOptions {
  /** Stops the work and its child processes. The call then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
  /** Default: one that the whole program shares, with settings from the environment. */
  session?: Session | undefined;
}

/** A tool as a function. It rejects with a `Failure` where the tool would answer `isError`. */
export type Call<Request, Result> = (
  ...args: object extends Request
    ? [request?: Request, options?: CallOptions]
    : [request: Request, options?: CallOptions]
) => Promise<Result>;

/** Where a video goes. */
export interface OutputRequest {
  /** The suffix becomes `.mp4`. */
  output_path: string;
  /** Replace an existing file. A source is never replaced. */
  overwrite?: boolean;
}

type Work<Request, Result> = (session: Session, request: Request, task: Task) => Result | Promise<Result>;

const sharedSession = once(() => new Session());

/** The options with which one part of the product calls another's function, within its own task. */
export function asPartOf(session: Session, task: Task): CallOptions {
  return {
    session,
    signal: task.signal,
    onProgress: ({ fraction, activity }) => task.report(fraction, activity),
  };
}

/** Makes some work a function for programs. `schema` must pass only what `work` takes. */
export function checked<Request, Result>(
  schema: z.ZodType,
  work: Work<Request, Result>,
): Call<Request, Result> {
  const typed = z.custom<Request>();
  return async (
    request: unknown = {},
    { signal = new AbortController().signal, onProgress, session }: CallOptions = {},
  ) => {
    signal.throwIfAborted();
    const findings = new Findings();
    const input = readInput(schema, request, findings, {}, "invalid_arguments");
    const { errors } = findings;
    if (errors[0]) throw failureOf({ ...errors[0], message: errors.map(({ message }) => message).join(" ") });
    let last: Progress = { fraction: 0, activity: undefined };
    const report: Task["report"] = (fraction, activity = last.activity) => {
      last = { fraction: clamp(fraction, last.fraction, 1), activity };
      onProgress?.(last);
    };
    try {
      const result = await work(session ?? sharedSession(), typed.parse(input), { signal, report });
      report(1);
      return result;
    } catch (error) {
      signal.throwIfAborted();
      const fault = problemOf(error);
      throw error instanceof Failure || fault.code === "internal_error" ? error : failureOf(fault);
    }
  };
}
