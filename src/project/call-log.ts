import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { nestsTooDeeply } from "../core/json.ts";
import { messageOf, systemCode } from "../core/problem.ts";

const loggedCall = z.object({
  /** When it began, in ISO 8601. */
  time: z.string(),
  tool: z.string(),
  arguments: z.unknown(),
  /** `running`: the reply gave a job's id in place of a result. */
  outcome: z.enum(["ok", "error", "running", "cancelled"]),
  /** Of the first error. */
  code: z.string().optional(),
  duration_ms: z.number(),
});

export type LoggedCall = z.output<typeof loggedCall>;

const FILE_BYTES = 1e6;
const KEPT_FILES = 4;
const FILE_NAME = /^calls-(\d+)\.jsonl$/;
const POLL_MILLISECONDS = 250;

const LONGEST_TEXT = 200;
const LONGEST_LIST = 20;
const LONGEST_ARGUMENTS = 4000;
/** Under these names, even a bare word is a path. */
const PATH_FIELD = /(?:^|_)(?:paths?|sources?|filename|import)$/;
const SECRET_FIELD = /api_?key|token|password|secret/i;
const SEPARATOR = /[\\/]/;
const FILE_SUFFIX = /\.\d?[a-z]\w{1,5}\b/i;

/**
 * A project's latest tool calls, one JSON text a line, in numbered files. Servers need no lock to share it:
 * a line is one append, and a full file is followed by the next number, never renamed.
 */
export class CallLog {
  readonly #folder: string;

  constructor(project: { ownFolder: string }) {
    this.#folder = join(project.ownFolder, "log");
  }

  /** Never throws: a call that was made must not fail because it cannot be logged. */
  record(call: LoggedCall): void {
    try {
      mkdirSync(this.#folder, { recursive: true });
      const numbers = this.#numbers();
      const last = numbers.at(-1) ?? 1;
      const current = this.#sizeOf(last) < FILE_BYTES ? last : last + 1;
      const line = JSON.stringify({ ...call, arguments: loggedArguments(call.arguments) });
      appendFileSync(this.#pathOf(current), `${line}\n`);
      for (const old of numbers.filter((number) => number <= current - KEPT_FILES)) {
        rmSync(this.#pathOf(old), { force: true });
      }
    } catch (error) {
      process.stderr.write(`reelwright: cannot log ${call.tool}: ${messageOf(error)}\n`);
    }
  }

  /** In the order in which they ended. */
  calls(): LoggedCall[] {
    return this.#readOn(new Map());
  }

  /** The calls so far, then each batch of new ones, until the signal stops it. */
  async *follow(signal: AbortSignal): AsyncGenerator<LoggedCall[]> {
    const read = new Map<number, number>();
    while (!signal.aborted) {
      yield this.#readOn(read);
      await sleep(POLL_MILLISECONDS);
    }
  }

  /** The whole lines beyond the bytes already `read` of each file. It moves those marks on. */
  #readOn(read: Map<number, number>): LoggedCall[] {
    return this.#numbers().flatMap((number) => {
      const from = read.get(number) ?? 0;
      if (this.#sizeOf(number) <= from) return [];
      const bytes = contentOf(this.#pathOf(number));
      const to = bytes.lastIndexOf("\n") + 1;
      read.set(number, to);
      return bytes.toString("utf8", from, to).split("\n").flatMap(callIn);
    });
  }

  #numbers(): number[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    return names
      .flatMap((name) => FILE_NAME.exec(name)?.[1] ?? [])
      .map(Number)
      .sort((a, b) => a - b);
  }

  #sizeOf(number: number): number {
    return statSync(this.#pathOf(number), { throwIfNoEntry: false })?.size ?? 0;
  }

  #pathOf(number: number): string {
    return join(this.#folder, `calls-${String(number).padStart(6, "0")}.jsonl`);
  }
}

/** A server may drop an old file while it is being read. */
function contentOf(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    if (systemCode(error) === "ENOENT") return Buffer.alloc(0);
    throw error;
  }
}

/** A line that a full disk cut short is passed over. */
function callIn(line: string): LoggedCall[] {
  try {
    return [loggedCall.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}

/** A call's arguments without paths or secrets, and short enough for one append. */
function loggedArguments(sent: unknown): unknown {
  if (nestsTooDeeply(sent)) return "[nested too deeply]";
  const text = JSON.stringify(sent ?? {}, discreet);
  return text.length > LONGEST_ARGUMENTS ? `${text.slice(0, LONGEST_ARGUMENTS / 2)}…` : JSON.parse(text);
}

function discreet(field: string, value: unknown): unknown {
  if (SECRET_FIELD.test(field)) return "[secret]";
  const isPath = PATH_FIELD.test(field);
  if (Array.isArray(value)) {
    const more = value.length > LONGEST_LIST ? [`[${value.length - LONGEST_LIST} more]`] : [];
    return [...value.slice(0, LONGEST_LIST).map((item) => (isPath ? "[path]" : item)), ...more];
  }
  if (typeof value === "object" && value !== null)
    return Object.fromEntries(Object.entries(value).filter(([key]) => !SEPARATOR.test(key)));
  if (typeof value !== "string") return value;
  if (/^\s*[[{]\s*["{[]/.test(value)) return "[JSON text]";
  if (isPath || SEPARATOR.test(value) || FILE_SUFFIX.test(value)) return "[path]";
  return value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT)}…` : value;
}
