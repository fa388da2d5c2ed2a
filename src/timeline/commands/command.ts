import { z } from "zod";
import type { Strip } from "../../compose/strip.ts";
import { Findings } from "../../core/findings.ts";
import { readInput } from "../../core/input.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Problem } from "../../core/problem.ts";
import type { Rate } from "../../core/time.ts";
import type { Source } from "../../media/source.ts";
import type { OperationSpec } from "../../operations/definition.ts";
import type { Caption, Effect, StoredTimeline, Take } from "../stored.ts";

/** What a take comes to on a canvas. */
export interface Measure {
  /** On the grid that the take's range counts in. */
  readonly source: Source;
  /** At its own size and rate. */
  readonly strip: Strip;
  /** Its length on the canvas, and how far into the strip the canvas's first frame falls. */
  readonly frames: number;
  readonly phase: number;
}

/** Some footage, as `add_clip` names it. Times are seconds on the source's clock. */
export interface Footage {
  asset_id?: string | undefined;
  scene_id?: string | undefined;
  source_start?: number | undefined;
  source_end?: number | undefined;
  duration?: number | undefined;
  audio_track?: number | undefined;
}

/** Whatever a command needs from files and operations. To refuse, each throws. */
export interface Supplies {
  source(assetId: string): Promise<Source>;
  take(footage: Footage): Promise<Take>;
  measure(take: Take, rate: Rate): Promise<Measure>;
  /** Each of these tries an operation, and returns it as it is to be stored. */
  clipEffect(take: Take, effect: Effect, rate: Rate): Promise<OperationSpec>;
  programmeEffect(timeline: StoredTimeline, spec: OperationSpec): Promise<OperationSpec>;
  captionEffect(timeline: StoredTimeline, caption: Caption): Promise<OperationSpec>;
  /** A plan as a timeline, whose ids follow on from those that `before` has given out. */
  plan(plan: unknown, before: StoredTimeline): Promise<StoredTimeline>;
}

/** One kind of edit. It makes a new timeline from an old one, or throws a `Failure` or a `Refusal`. */
export interface Command {
  readonly name: string;
  readonly schema: z.ZodObject;
  /** `values` must have passed `schema`. */
  apply(timeline: StoredTimeline, values: unknown, supplies: Supplies): Promise<StoredTimeline>;
}

export function defineCommand<Fields extends z.ZodRawShape>(
  name: string,
  fields: Fields,
  apply: (
    timeline: StoredTimeline,
    values: z.output<z.ZodObject<Fields>>,
    supplies: Supplies,
  ) => StoredTimeline | Promise<StoredTimeline>,
): Command {
  const own = z.object(fields);
  return {
    name,
    schema: z.strictObject({ type: z.string(), ...fields }),
    apply: async (timeline, values, supplies) => apply(timeline, own.parse(values), supplies),
  };
}

// Fields that several commands share.

export const clipId = z.string();
export const trackNumber = z.int().min(1).max(LIMITS.tracks);
export const time = z.number().min(0).max(LIMITS.seconds);
export const signedTime = z.number().min(-LIMITS.seconds).max(LIMITS.seconds);
export const volume = z.number().min(0).max(100);

/** Whether what follows moves with a change of length: on the clip's track, or on every track. */
export const rippleFields = { ripple: z.boolean().default(false), all_tracks: z.boolean().default(false) };

/** Several problems at once, each with its own place. */
export class Refusal extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super(problems[0]?.message);
    this.problems = problems;
  }
}

/** Reads a command, or its `params`, as clients send them. */
export function readParams<Schema extends z.ZodType>(schema: Schema, sent: unknown): z.output<Schema> {
  const findings = new Findings();
  const values = readInput(schema, sent, findings);
  if (values === undefined) throw new Refusal(findings.errors);
  return values;
}
