import { z } from "zod";
import { isRecord } from "../json.ts";
import { spelledAs } from "../suggest.ts";

// Questions about a zod schema's structure.

const knownOptions = new WeakMap<z.core.$ZodType, z.ZodType[]>();

/** The types that a schema allows, with its unions and wrappers (optional, default and so on) taken apart. */
export function optionsOf(schema: z.core.$ZodType): z.ZodType[] {
  const options = knownOptions.get(schema) ?? takeApart(schema);
  knownOptions.set(schema, options);
  return options;
}

function takeApart(schema: z.core.$ZodType): z.ZodType[] {
  if (schema instanceof z.ZodUnion) return schema.options.flatMap(optionsOf);
  if (schema instanceof z.ZodNullable) return [...optionsOf(schema.unwrap()), z.null()];
  if (schema instanceof z.ZodLazy) return optionsOf(schema.unwrap());
  if (schema instanceof z.ZodPipe)
    return optionsOf(schema.in instanceof z.ZodTransform ? schema.out : schema.in);
  const { def } = schema._zod;
  if ("innerType" in def && def.innerType instanceof z.ZodType) return optionsOf(def.innerType);
  return schema instanceof z.ZodType ? [schema] : [];
}

export function allows(schema: z.core.$ZodType, ...types: z.ZodType["type"][]): boolean {
  return optionsOf(schema).some(({ type }) => types.includes(type));
}

/** The names that a schema's enums and literals allow. */
export function choicesOf(schema: z.core.$ZodType): string[] {
  return optionsOf(schema)
    .flatMap((option) => [...(option._zod.values ?? [])])
    .filter((choice) => typeof choice === "string");
}

/** The option of a schema that a list or an object is meant for. */
export function containerFor(schema: z.core.$ZodType, value: unknown): z.ZodType | undefined {
  const types = Array.isArray(value) ? ["array", "tuple"] : isRecord(value) ? ["object", "record"] : [];
  const options = optionsOf(schema).filter(({ type }) => types.includes(type));
  if (options.length < 2 || !isRecord(value)) return options[0];
  const keys = Object.keys(value);
  // An option that the value names, as `op` names an operation, comes before one that only has its fields.
  const isNamed = (option: z.ZodType): boolean =>
    keys.some((key) => {
      const [field, item] = [childOf(option, key), value[key]];
      return field instanceof z.ZodLiteral && typeof item === "string" && spelledAs(item, choicesOf(field));
    });
  const hasFields = (option: z.ZodType): boolean => keys.every((key) => childOf(option, key));
  return options.find(isNamed) ?? options.find(hasFields) ?? options[0];
}

export function fieldsOf(container: z.ZodType | undefined): string[] {
  return container instanceof z.ZodObject ? Object.keys(container.shape) : [];
}

/** The schema of one item or field. */
export function childOf(container: z.ZodType | undefined, key: PropertyKey): z.core.$ZodType | undefined {
  if (container instanceof z.ZodArray) return container.element;
  if (container instanceof z.ZodTuple) return container.def.items[Number(key)];
  if (container instanceof z.ZodRecord) return container.valueType;
  return container instanceof z.ZodObject && Object.hasOwn(container.shape, key)
    ? container.shape[String(key)]
    : undefined;
}
