import { z } from "zod";
import { Findings, type Repair } from "../core/findings.ts";
import type { Problem } from "../core/problem.ts";
import { Failure, problemsOf } from "../core/problem.ts";
import { spelledAs, suggest } from "../core/suggest.ts";
import { pacer } from "../core/task.ts";
import type { ProjectContext } from "../project/context.ts";
import { Attachments } from "./attachments/attachments.ts";
import { isUsualRate, rateFor } from "./canvas.ts";
import { type Command, type CommandContext, readParams } from "./commands/command.ts";
import { type Composed, Composer } from "./composer.ts";
import { Draft } from "./draft.ts";
import type { Edit } from "./edit.ts";
import { settleOverlaps } from "./overlaps.ts";
import { storedEdit } from "./stored.ts";

export interface AppliedBatch {
  edit: Edit;
  composer: Composer;
  /** Through the history, before any other change: redos, or undos if negative. */
  steps: number;
  /** The names of the commands that changed the edit after those. */
  changes: string[];
  /** The ids of the clips that have lost the transition into them. */
  lostTransitions: string[];
  /** The ids of what went because its footage did. */
  orphans: readonly string[];
  warnings: Problem[];
  repairs: Repair[];
}

export interface Refused {
  failedIndex: number;
  errors: Problem[];
}

const head = z.looseObject({ type: z.string() });

/** Applies commands in order, and stops at the first that fails. The edit that is given never changes. */
export async function applyBatch(
  before: Edit,
  sent: readonly unknown[],
  commands: readonly Command[],
  context: ProjectContext,
): Promise<AppliedBatch | Refused> {
  const batch = await Batch.on(before, context);
  const pace = pacer(context.task.signal);
  let [index, name]: [number, string | undefined] = [0, undefined];
  try {
    for (const [at, item] of sent.entries()) {
      await pace();
      [index, name] = [at, undefined];
      const fields = readParams(head, item);
      const command = commandNamed(fields.type, commands);
      name = command.name;
      await batch.apply(command, fields, index);
      context.task.report((index + 1) / sent.length, "editing");
    }
    return await batch.finish();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return refused(error, index, name);
  }
}

class Batch {
  readonly #context: ProjectContext;
  readonly #composer: Composer;
  #state: { edit: Edit; draft: Draft; attachments: Attachments };
  #steps = 0;
  readonly #changes: string[] = [];
  readonly #warnings: Problem[] = [];
  readonly #repairs: Repair[] = [];
  /** For each clip, the last command that put or moved it, which is blamed if it ends up out of place. */
  readonly #touchedBy = new Map<string, { index: number; name: string }>();
  #last = { index: 0, name: "" };

  private constructor(state: Awaited<ReturnType<typeof open>>, composer: Composer) {
    this.#state = state;
    this.#composer = composer;
    this.#context = composer.context;
  }

  static async on(edit: Edit, context: ProjectContext): Promise<Batch> {
    const composer = new Composer(context);
    return new Batch(await open(edit, composer), composer);
  }

  async apply(command: Command, fields: Record<string, unknown>, index: number): Promise<void> {
    const { name } = command;
    const findings = new Findings();
    const steps = this.#steps;
    // A clip that follows a word must be in its place before a command reads its times.
    const { clip_id: id } = fields;
    if (typeof id === "string" && this.#state.draft.has(id)) await this.#state.attachments.settle([id]);
    await command.apply(fields, this.#commandContext(findings));
    if (steps === this.#steps) this.#changes.push(name);
    this.#last = { index, name };
    const { draft, attachments } = this.#state;
    for (const id of draft.shifted) this.#touchedBy.set(id, this.#last);
    for (const id of draft.written) {
      this.#touchedBy.set(id, this.#last);
      if (draft.has(id)) await attachments.attach(draft.find(id).clip);
    }
    draft.shifted.clear();
    draft.written.clear();
    const repaired = findings.repaired.map((fault) => ({ ...fault, message: `Repaired: ${fault.message}` }));
    this.#warnings.push(...[...findings.warnings, ...repaired].map((found) => placed(found, index, name)));
    this.#repairs.push(...findings.repairs.filter(({ code }) => code === "cut_synced"));
  }

  async finish(): Promise<AppliedBatch | Refused> {
    const { edit, draft, attachments } = this.#state;
    const isChanged = this.#changes.length > 0;
    if (isChanged) {
      await decideRate(draft);
      await attachments.settle();
      const fault = settleOverlaps(draft);
      if (fault) {
        const [{ index, name } = this.#last] = fault.clips
          .flatMap((id) => this.#touchedBy.get(id) ?? [])
          .sort((a, b) => b.index - a.index);
        return refused(fault.failure, index, name);
      }
    }
    return {
      edit: isChanged ? draft.toEdit() : edit,
      composer: this.#composer,
      steps: this.#steps,
      changes: this.#changes,
      lostTransitions: [...draft.lostTransitions].filter(
        (id) => !draft.has(id) || !draft.find(id).clip.transition,
      ),
      orphans: attachments.orphans,
      warnings: this.#warnings,
      repairs: this.#repairs,
    };
  }

  #commandContext(findings: Findings): CommandContext {
    const replaceEdit = async (edit: Edit): Promise<void> => {
      this.#state = await open(edit, this.#composer);
    };
    const stepHistory = async (steps: number): Promise<void> => {
      if (this.#changes.length > 0)
        throw new Failure("schema_invalid", "undo and redo must come before the batch's other commands.");
      await replaceEdit(storedEdit(this.#context.project, this.#steps + steps).edit);
      this.#steps += steps;
    };
    return { ...this.#context, ...this.#state, findings, replaceEdit, stepHistory };
  }
}

async function open(
  edit: Edit,
  composer: Composer,
): Promise<{ edit: Edit; draft: Draft; attachments: Attachments }> {
  const draft = new Draft(edit, composer);
  return { edit, draft, attachments: await Attachments.of(draft) };
}

/** While only videos with unusual rates have had a say, all of the clips decide, as in a plan. */
async function decideRate(draft: Draft): Promise<void> {
  const { automatic } = draft.rest;
  if (!automatic.rate || isUsualRate(draft.rate)) return;
  const findings = new Findings();
  const pace = pacer(draft.composer.context.task.signal);
  const clips: Composed[] = [];
  for (const { content } of draft.trackNumbers.flatMap((track) => draft.clipsOn(track))) {
    await pace();
    const composed = await findings.attempt({}, () => draft.measure(content));
    if (composed) clips.push(composed);
  }
  const rate = findings.errors.length === 0 ? rateFor(clips) : undefined;
  draft.setCanvas({ rate });
  if (rate && isUsualRate(rate)) draft.update({ automatic: { ...automatic, rate: false } });
}

function commandNamed(type: string, commands: readonly Command[]): Command {
  const names = commands.map(({ name }) => name);
  const command = commands[names.indexOf(spelledAs(type, names) ?? "")];
  if (command) return command;
  const message = `There is no command "${type}". ${suggest(type, names)}`;
  throw new Failure("schema_invalid", message, { field: "type", value: type });
}

function refused(failure: Failure, index: number, name: string | undefined): Refused {
  return { failedIndex: index, errors: problemsOf(failure).map((found) => placed(found, index, name)) };
}

function placed(found: Problem, index: number, name: string | undefined): Problem {
  const location = [`operations[${index}]`, found.location].filter(Boolean).join(".");
  return { ...found, location, op: found.op ?? name ?? null };
}
