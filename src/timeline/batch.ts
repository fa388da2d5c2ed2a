import { z } from "zod";
import { Failure, type Problem } from "../core/problem.ts";
import { suggest } from "../core/suggest.ts";
import { CLIP_COMMANDS } from "./commands/clips.ts";
import { type Command, Refusal, readParams, type Supplies } from "./commands/command.ts";
import { EFFECT_COMMANDS } from "./commands/effects.ts";
import { JOIN_COMMANDS } from "./commands/joins.ts";
import { setKeyframes } from "./commands/keyframes.ts";
import { PROGRAMME_COMMANDS } from "./commands/programme.ts";
import type { StoredTimeline } from "./stored.ts";

export const COMMANDS: readonly Command[] = [
  ...CLIP_COMMANDS,
  ...EFFECT_COMMANDS,
  ...JOIN_COMMANDS,
  setKeyframes,
  ...PROGRAMME_COMMANDS,
];

export type Outcome =
  | { timeline: StoredTimeline; applied: string[]; warnings: Problem[] }
  | { failedIndex: number; errors: Problem[] };

const typed = z.looseObject({ type: z.string() });

/** Applies commands in order, and stops at the first that fails. The timeline that is given never changes. */
export async function applyBatch(
  before: StoredTimeline,
  sent: readonly unknown[],
  supply: (warn: (warning: Problem) => void) => Supplies,
): Promise<Outcome> {
  let timeline = before;
  const applied: string[] = [];
  const warnings: Problem[] = [];
  const placed = (found: Problem, type: string | undefined): Problem => ({
    ...found,
    location: [`operations[${applied.length}]`, found.location].filter(Boolean).join("."),
    op: found.op ?? type ?? null,
  });
  let command: Command | undefined;
  const supplies = supply((warning) => warnings.push(placed(warning, command?.name)));
  try {
    for (const item of sent) {
      command = undefined;
      const fields = readParams(typed, item);
      command = commandNamed(fields.type);
      timeline = await command.apply(timeline, readParams(command.schema, fields), supplies);
      applied.push(command.name);
    }
  } catch (error) {
    if (!(error instanceof Failure || error instanceof Refusal)) throw error;
    const problems = error instanceof Failure ? [error.problem] : error.problems;
    return { failedIndex: applied.length, errors: problems.map((found) => placed(found, command?.name)) };
  }
  return { timeline, applied, warnings };
}

function commandNamed(type: string): Command {
  const command = COMMANDS.find(({ name }) => name === type);
  if (command) return command;
  const names = COMMANDS.map(({ name }) => name);
  throw new Failure("schema_invalid", `There is no command "${type}". ${suggest(type, names)}`, {
    field: "type",
    value: type,
  });
}
