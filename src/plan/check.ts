import { Findings } from "../core/findings.ts";
import { Composer } from "../edit/composer.ts";
import { composeProgramme, type Programme } from "../edit/programme.ts";
import { review } from "../edit/review.ts";
import { readEdit } from "../edit/stored.ts";
import { withinLimits } from "../operations/apply.ts";
import type { ProjectContext } from "../project/context.ts";
import { compilePlan } from "./compile.ts";
import { type ReadPlan, readPlan } from "./read.ts";

export interface Checked {
  /** With its repairs made. Undefined if errors remain. */
  programme: Programme | undefined;
  /** The same, even with errors, if it could be composed at all. */
  composed: Programme | undefined;
  /** The plan that it came from, unless it is the project's timeline. */
  plan: ReadPlan | undefined;
  findings: Findings;
}

/** Whether what was sent as a plan is the word for the project's timeline. */
export function isTimeline(sent: unknown): boolean {
  return typeof sent === "string" && /^\s*"?timeline"?\s*$/i.test(sent);
}

/** Composes the edit that a tool's `plan` names: a plan in any form, or the project's timeline. */
export async function composeEdit(sent: unknown, context: ProjectContext): Promise<Checked> {
  const findings = new Findings();
  const composer = new Composer(context);
  const stored = isTimeline(sent) ? readEdit(context).edit : undefined;
  const plan = stored ? undefined : await readPlan(sent, context, findings);
  const edit = plan ? await compilePlan(plan, composer, findings) : stored;
  const programme = edit && (await composeProgramme(edit, composer, findings, plan && new Findings()));
  if (programme && findings.errors.length === 0)
    await findings.attempt({ location: "output" }, () => withinLimits(programme.strip));
  // A stored window may run past an end that was trimmed since, which is no mistake of the caller's.
  if (stored) findings.forgetRepairs();
  return {
    programme: findings.errors.length > 0 ? undefined : programme,
    composed: programme,
    plan,
    findings,
  };
}

/** Like `composeEdit`, with the review's warnings. */
export async function checkEdit(sent: unknown, context: ProjectContext): Promise<Checked> {
  const checked = await composeEdit(sent, context);
  const { composed, findings } = checked;
  if (composed) await review(composed.edit, composed.composer, findings);
  return checked;
}
