import type { Strip } from "../compose/strip.ts";
import type { Problem } from "../core/problem.ts";
import type { Resources } from "../operations/context.ts";
import type { OperationSpec } from "../operations/definition.ts";
import { operationNamed } from "../operations/registry.ts";
import type { Timeline } from "../timeline/timeline.ts";

/** What is needed of the renderer's composer. */
interface Composer {
  readonly resources: Resources;
  silent(): Composer;
  timeline(timeline: Timeline): Promise<{ strip: Strip }>;
}

/** A timeline that is ready to render. */
export interface Edit {
  readonly timeline: Timeline;
  /** The finished programme. */
  readonly strip: Strip;
  /** What made the strip. */
  readonly composer: Composer;
  /** What the file calls the edit. */
  readonly name: string;
}

export interface Written {
  text: string;
  /** Whatever the format cannot carry. */
  warnings: Problem[];
}

/** Composes a variant of an edit's timeline, without reporting its findings a second time. */
export async function recompose({ composer }: Edit, variant: Timeline): Promise<Strip> {
  return (await composer.silent().timeline(variant)).strip;
}

export function changesTime({ op }: OperationSpec): boolean {
  const operation = operationNamed(op);
  return operation?.kind === "transform" && operation.changes !== "size";
}
