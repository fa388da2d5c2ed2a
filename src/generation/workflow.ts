import { z } from "zod";
import { Failure } from "../core/problem.ts";
import { suggest } from "../core/suggest.ts";

const node = z.looseObject({
  class_type: z.string(),
  inputs: z.record(z.string(), z.unknown()).default({}),
  _meta: z.looseObject({ title: z.string().optional() }).optional(),
});
const workflow = z.record(z.string(), node);

/** ComfyUI's API format: nodes by id. */
export type Workflow = z.output<typeof workflow>;

/** An input of a node, with every name that a parameter may call it by. */
interface Slot {
  inputs: Record<string, unknown>;
  input: string;
  names: [exact: string, ...others: string[]];
}

export function readWorkflow(content: unknown): Workflow {
  const fields: Record<string, unknown> = Object(content);
  if (Array.isArray(fields.nodes))
    throw invalid("is in the editor's format. In ComfyUI, save it with Export (API) instead.");
  // The body of a request to ComfyUI holds the workflow under "prompt".
  const { data, error } = workflow.safeParse(workflow.safeParse(fields.prompt).data ?? content);
  if (data && Object.keys(data).length > 0) return data;
  const fault = error?.issues[0]?.path.join(".");
  throw invalid(
    `is not in ComfyUI's API format${fault ? ` at ${fault}` : ""}. Give nodes by id, as {"1": {"class_type": "…", "inputs": {}}}.`,
  );
}

function invalid(cause: string): Failure {
  return new Failure("workflow_invalid", `The workflow ${cause}`, { field: "workflow" });
}

/** Sets inputs, each named as `NODE.input` or, if only one node has it, `input`. NODE is an id, a title or a class. */
export function withParameters(original: Workflow, parameters: Readonly<Record<string, unknown>>): Workflow {
  const copy = structuredClone(original);
  const slots = Object.entries(copy).flatMap(([id, { class_type, inputs, _meta }]) =>
    Object.keys(inputs).map(
      (input): Slot => ({
        inputs,
        input,
        names: [`${id}.${input}`, `${_meta?.title ?? class_type}.${input}`, `${class_type}.${input}`, input],
      }),
    ),
  );
  for (const [name, value] of Object.entries(parameters)) {
    // `{"3": {"seed": 1}}` is `{"3.seed": 1}`.
    const nested = Object.hasOwn(copy, name)
      ? z.record(z.string(), z.unknown()).safeParse(value).data
      : undefined;
    const settings = nested
      ? Object.entries(nested).map(([input, to]) => [`${name}.${input}`, to] as const)
      : [[name, value] as const];
    for (const [full, to] of settings) {
      const { inputs, input } = slotNamed(slots, full);
      inputs[input] = to;
    }
  }
  return copy;
}

function slotNamed(slots: readonly Slot[], name: string): Slot {
  const exactNames = (among: readonly Slot[]): string[] => among.map(({ names }) => names[0]);
  const matches = slots.filter(({ names }) => names.includes(name));
  const [only, other] = matches;
  if (only && !other) return only;
  const facts = { field: "parameters", value: name };
  if (!only) {
    const message = `The workflow has no input "${name}". ${suggest(name, exactNames(slots))}`;
    throw new Failure("unknown_parameter", message, facts);
  }
  const message = `"${name}" fits several inputs. Name one of: ${exactNames(matches).join(", ")}.`;
  throw new Failure("ambiguous_parameter", message, facts);
}
