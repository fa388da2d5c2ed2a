import type { Command } from "commander";
import { type HistoryRequest, listHistory, stepHistory } from "../api/project/undo.ts";
import type { Session } from "../api/session.ts";
import { type Answer, answer } from "./answer.ts";
import { table } from "./text.ts";

const STEPS = [
  { direction: "undo", description: "take back the last change to the timeline", done: "Undid" },
  { direction: "redo", description: "make the last undone change again", done: "Redid" },
] as const;

/** Undo is for the person, so these are commands and not tools. They work while a server runs. */
export function addHistoryCommands(program: Command, session: () => Session): void {
  const add = (name: string, description: string, work: (request: HistoryRequest) => Answer): void => {
    program
      .command(name)
      .description(description)
      .option("--name <name>", "a project that the agent opened by name")
      .option("--json", "print the result as JSON", false)
      .action((options: HistoryRequest & { json: boolean }) =>
        answer(options.json, async () => work(options)),
      );
  };
  for (const { direction, description, done } of STEPS) {
    add(direction, description, (request) => {
      const data = stepHistory(session(), direction, request);
      return { data, lines: [`${done} ${data.summary}. The timeline is at revision ${data.revision}.`] };
    });
  }
  add("history", "list the changes that can be undone or redone", (request) => {
    const data = listHistory(session(), request);
    const rows = data.changes.map(({ madeAt, summary, undone }) => [
      new Date(madeAt).toLocaleString(),
      undone ? `${summary} (undone)` : summary,
    ]);
    return { data, lines: rows.length > 0 ? table(rows) : ["The timeline has not been changed yet."] };
  });
}
