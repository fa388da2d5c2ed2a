import type { ProblemCode } from "./problem-codes.ts";

/** An error or a warning, as clients see it. The message names the cause and the fix. */
export interface Problem {
  code: ProblemCode;
  /** Where in the request, such as `segments[1].operations[0]`. */
  location: string | null;
  op: string | null;
  field: string | null;
  value: unknown;
  limit: number | null;
  detail: unknown;
  message: string;
}

export type ProblemFacts = Partial<Omit<Problem, "code" | "message">>;

export function problem(code: ProblemCode, message: string, facts: ProblemFacts = {}): Problem {
  const unset = { location: null, op: null, field: null, value: null, limit: null, detail: null };
  return { code, ...unset, ...facts, message };
}

/** Thrown for anything that the caller can put right. Any other exception is a fault of ours. */
export class Failure extends Error {
  readonly problem: Problem;

  constructor(code: ProblemCode, message: string, facts: ProblemFacts = {}) {
    super(message);
    this.name = "Failure";
    this.problem = problem(code, message, facts);
  }
}

/** A failure with several problems, each with its own place. */
export class Refusal extends Failure {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    const { code, message, ...facts } = problems[0] ?? problem("internal_error", "No reason was given.");
    super(code, message, facts);
    this.problems = problems;
  }
}

/** Makes a problem that was only recorded one to throw. */
export function failureOf({ code, message, ...facts }: Problem): Failure {
  return new Failure(code, message, facts);
}

/** The `code` of a Node or SQLite error, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Why a request failed. `fetch` says only "fetch failed", and keeps the reason in its cause. */
export function reasonOf(error: unknown): string {
  return messageOf(error instanceof Error ? (error.cause ?? error) : error);
}

export function diskFull(detail: string): Failure {
  return new Failure("disk_full", "The disk is full. Free some space, then call again.", { detail });
}

export function fileTooLarge(detail: string): Failure {
  const message = "A file grew larger than this disk allows (FAT32 stops at 4 GB). Choose another disk.";
  return new Failure("disk_full", message, { detail });
}

export function problemsOf(error: unknown): readonly Problem[] {
  return error instanceof Refusal ? error.problems : [problemOf(error)];
}

/** Describes any exception. */
export function problemOf(error: unknown): Problem {
  if (error instanceof Failure) return error.problem;
  const message = messageOf(error);
  switch (systemCode(error)) {
    case "ENOSPC":
    case "EDQUOT":
    case "SQLITE_FULL":
    // SQLite could not grow the file through which servers share a store.
    case "SQLITE_IOERR_SHMSIZE":
      return diskFull(message).problem;
    case "EFBIG":
      return fileTooLarge(message).problem;
    case "EACCES":
    case "EPERM":
    case "EROFS":
    case "SQLITE_READONLY":
    case "SQLITE_READONLY_DIRECTORY":
      return problem("permission_denied", `${message}. Choose a place that this user may write to.`);
    case "ABORT_ERR":
      return problem("cancelled", "The work was cancelled.");
    default:
      return problem("internal_error", message);
  }
}
