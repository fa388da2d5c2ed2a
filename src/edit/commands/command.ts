import { z } from "zod";
import { Findings } from "../../core/findings.ts";
import { readInput } from "../../core/input.ts";
import { LIMITS } from "../../core/limits.ts";
import { Refusal } from "../../core/problem.ts";
import { spelledAs } from "../../core/suggest.ts";
import type { ProjectContext } from "../../project/context.ts";
import type { Attachments } from "../attachments/attachments.ts";
import type { Draft, Found, Ripple } from "../draft.ts";
import type { Clip, Edit } from "../edit.ts";
import { endOf } from "../edit.ts";

/** What a command works with. */
export interface CommandContext extends ProjectContext {
  readonly draft: Draft;
  readonly attachments: Attachments;
  /** For its warnings and repairs. To refuse, it throws a `Failure`. */
  readonly findings: Findings;
  /** Goes on with another edit in place of the draft. */
  replaceEdit(edit: Edit): Promise<void>;
  /** Goes on with the edit as some redos (or undos, if negative) leave it. */
  stepHistory(steps: number): Promise<void>;
}

/** One kind of change to an edit. */
export interface Command {
  readonly name: string;
  /** Its fields and meaning, in one line for perform_edit's description. */
  readonly help: string;
  readonly schema: z.ZodObject;
  apply(sent: Record<string, unknown>, context: CommandContext): Promise<void>;
}

export function defineCommand<Fields extends z.ZodRawShape>(definition: {
  name: string;
  help: string;
  fields: Fields;
  /** Whether a field that it does not know is one of its `params`. */
  flatParams?: boolean;
  apply(values: z.output<z.ZodObject<Fields>>, context: CommandContext): void | Promise<void>;
}): Command {
  const { name, help, fields } = definition;
  const schema = z.strictObject({ type: z.string(), ...fields });
  const gathered = (sent: Record<string, unknown>): unknown => {
    if (!definition.flatParams) return sent;
    const isOwn = (field: string): boolean => spelledAs(field, Object.keys(schema.shape)) !== undefined;
    const flat = Object.entries(sent).filter(([field]) => !isOwn(field));
    const own = Object.entries(sent).filter(([field]) => isOwn(field));
    return {
      ...Object.fromEntries(own),
      params: { ...readParams(params, sent.params), ...Object.fromEntries(flat) },
    };
  };
  return {
    name,
    help,
    schema,
    apply: async (sent, context) =>
      definition.apply(readParams(schema, gathered(sent)) as z.output<z.ZodObject<Fields>>, context),
  };
}

/** Reads a command, or its `params`, as clients send them. */
export function readParams<Schema extends z.ZodType>(schema: Schema, sent: unknown): z.output<Schema> {
  const findings = new Findings();
  const values = readInput(schema, sent, findings);
  if (values === undefined) throw new Refusal(findings.errors);
  return values;
}

// Fields that several commands share.

export const clipId = z.string();
export const trackId = z.union([z.int().min(1).max(LIMITS.tracks), z.literal("music")]);
export const params = z.looseObject({}).default({});

/** Whether what follows moves with a change of length: on the clip's track, or on every track. */
export const rippleFields = { ripple: z.boolean().default(false), all_tracks: z.boolean().default(false) };

export type RippleChoice = z.output<z.ZodObject<typeof rippleFields>>;

/** The ripple that keeps the clips after this one where they were against its end, if one is asked for. */
export function rippleAfter({ clip, next }: Found, by: number, choice: RippleChoice): Ripple | undefined {
  if (!choice.ripple && !choice.all_tracks) return undefined;
  return { from: Math.min(endOf(clip), next?.start ?? Infinity), by, allTracks: choice.all_tracks };
}

/** Puts a changed clip in the place of its former self, and moves what follows as `ripple` says. */
export function replaceClip({ track }: Found, clip: Clip, ripple: Ripple | undefined, draft: Draft): void {
  draft.remove(clip.id);
  if (ripple) draft.ripple(track, ripple);
  draft.put(clip, track);
}
