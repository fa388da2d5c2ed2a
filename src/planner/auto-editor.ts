import { z } from "zod";
import type { RunResult } from "../tools/run-edit.ts";
import type { CallOptions, OutputRequest } from "../tools/shared/call.ts";
import { checked } from "../tools/shared/call.ts";
import { type BriefRequest, briefSchema, editFromBrief, type Planned, planFromBrief } from "./brief.ts";

/** The footage, and what to make of it. */
export type Brief = Pick<BriefRequest, "sources" | "brief">;
/** Which model plans, and in which session. */
export type AutoEditorOptions = Omit<BriefRequest, keyof Brief> & Pick<CallOptions, "session">;

const plan = checked<BriefRequest, Planned>(briefSchema, planFromBrief);
const edit = checked<BriefRequest & OutputRequest, Planned & RunResult>(
  briefSchema.extend({ output_path: z.string().min(1), overwrite: z.boolean().optional() }),
  editFromBrief,
);

/** Edits from a brief: a local Ollama model reads the catalog, writes a plan, and is told its errors. */
export class AutoEditor {
  readonly #options: AutoEditorOptions;

  constructor(options: AutoEditorOptions = {}) {
    this.#options = options;
  }

  /** Analyses the footage and plans, for up to three rounds. */
  plan(request: Brief, options?: CallOptions): Promise<Planned> {
    const { session, ...planner } = this.#options;
    return plan({ ...planner, ...request }, { session, ...options });
  }

  /** Plans, then renders. It succeeded only if `output_path` is set. */
  edit(request: Brief & OutputRequest, options?: CallOptions): Promise<Planned & RunResult> {
    const { session, ...planner } = this.#options;
    return edit({ ...planner, ...request }, { session, ...options });
  }
}
