import { z } from "zod";
import type { Range } from "../core/time.ts";
import type { Context } from "./context.ts";
import type { Strip } from "./strip/strip.ts";
import { resolveWindow, windowField } from "./window.ts";

/** An operation as a plan spells it. Its definition gives it meaning. */
export interface OperationSpec {
  readonly op: string;
  readonly [field: string]: unknown;
}

export interface Operation {
  readonly name: string;
  readonly kind: "transform" | "effect";
  readonly summary: string;
  readonly schema: z.ZodObject;
  readonly example: OperationSpec;
  /** Whether it may change the size or the frame rate. */
  readonly changes?: "size" | "rate";
  apply(strip: Strip, spec: OperationSpec, context: Context): Promise<Strip>;
}

type Values<Fields extends z.ZodRawShape> = z.output<z.ZodObject<Fields>>;

interface Description<Fields extends z.ZodRawShape> {
  name: string;
  summary: string;
  fields: Fields;
  example: z.input<z.ZodObject<Fields>>;
}

/** An operation that changes size or time. */
export function defineTransform<Fields extends z.ZodRawShape>(
  definition: Description<Fields> & {
    changes?: Operation["changes"];
    apply(strip: Strip, values: Values<Fields>, context: Context): Strip | Promise<Strip>;
  },
): Operation {
  const values = z.object(definition.fields);
  return {
    ...describe(definition, {}),
    kind: "transform",
    changes: definition.changes,
    apply: async (strip, spec, context) => definition.apply(strip, values.parse(spec), context),
  };
}

/** An operation that keeps size and length, and acts inside a window, which `apply` gets as frames. */
export function defineEffect<Fields extends z.ZodRawShape>(
  definition: Description<Fields> & {
    apply(strip: Strip, window: Range, values: Values<Fields>, context: Context): Strip | Promise<Strip>;
  },
): Operation {
  const values = z.object(definition.fields);
  return {
    ...describe(definition, { window: windowField }),
    kind: "effect",
    async apply(strip, spec, context) {
      const window = resolveWindow(strip, windowField.parse(spec.window), context);
      return window ? definition.apply(strip, window, values.parse(spec), context) : strip;
    },
  };
}

function describe<Fields extends z.ZodRawShape>(
  { name, summary, fields, example }: Description<Fields>,
  shared: z.ZodRawShape,
): Pick<Operation, "name" | "summary" | "schema" | "example"> {
  const schema = z.strictObject({ op: z.literal(name), ...fields, ...shared }).describe(summary);
  return { name, summary, schema, example: { op: name, ...example } };
}
