import { problemOf } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { type Complaints, complain, inTerminal, print } from "./terminal.ts";

/** What a command came to. */
export interface Answer extends Complaints {
  /** For `--json`. */
  data: object;
  /** For people. */
  lines: readonly string[];
}

/** Runs a command and prints its answer. With `json`, stdout holds one JSON value even after a failure. */
export function answer(json: boolean, work: (task: Task) => Promise<Answer>): Promise<void> {
  return inTerminal(async (task) => {
    const { data, lines, ...complaints } = await work(task).catch((error: unknown): Answer => {
      task.signal.throwIfAborted();
      const errors = [problemOf(error)];
      return { data: { errors }, lines: [], errors };
    });
    complain(complaints);
    if (json) print(JSON.stringify(data, null, 2));
    else if (lines.length > 0) print(lines.join("\n"));
  });
}
