import type { Strip } from "../../compose/strip.ts";
import { mapPaths } from "../../core/input.ts";
import { Refusal } from "../../core/problem.ts";
import type { OperationSpec } from "../../operations/definition.ts";
import { operationSpec, respelled } from "../../operations/registry.ts";
import type { ProjectContext } from "../../project/context.ts";
import type { EffectCheck } from "../clip-effects.ts";
import type { CommandContext } from "./command.ts";

/** Checks an operation by applying it, as a render will. It is stored without its defaults, which keeps replies short. */
export function effectCheck(context: CommandContext): EffectCheck {
  return async (asked: OperationSpec, input: Strip) => {
    const { spec, findings } = await context.draft.composer.apply(input, asked);
    if (findings.errors.length > 0)
      throw new Refusal(findings.errors.map((error) => ({ ...error, location: "params" })));
    context.findings.absorb(findings, "params");
    const named = respelled({ ...asked, op: spec.op });
    const given = Object.entries(spec).filter(([field]) => field in named);
    return withWholePaths({ ...Object.fromEntries(given), op: spec.op }, context);
  };
}

/** A stored operation must find its files whichever folder the next server starts in. */
export function withWholePaths(spec: OperationSpec, { media }: ProjectContext): OperationSpec {
  return mapPaths(operationSpec, spec, (path) => media.locate(path));
}
