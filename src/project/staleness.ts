import { existsSync, statSync } from "node:fs";
import { digest } from "../core/digest.ts";
import { stampOf } from "../media/unchanged.ts";
import type { Input, Inputs } from "./inputs.ts";
import type { Project } from "./project.ts";

/** Notes the state that an input is in, unless the call has read it before. */
export function noteInput(inputs: Inputs, input: Input, project: Project): void {
  const name = JSON.stringify(input);
  if (!inputs.has(name)) inputs.set(name, stateOf(input, project));
}

/** Whether a call that started now would read the same. */
export function areUnchanged(inputs: Inputs, project: Project): boolean {
  return [...inputs].every(([name, state]) => stateOf(JSON.parse(name), project) === state);
}

function stateOf(input: Input, { assets, groups, transcripts, history }: Project): string {
  switch (input.kind) {
    case "file": {
      if (!existsSync(input.path)) return "missing";
      const state = statSync(input.path, { bigint: true });
      return `${stampOf(state)},${state.ctimeNs}`;
    }
    case "track choice":
      return assets
        .at(input.path)
        .flatMap(({ audioTrack }) => audioTrack ?? [])
        .join();
    case "transcript":
      return transcripts.editionOf(input);
    case "asset":
      return assets.get(input.id)?.path ?? "";
    case "group":
      return digest(groups.get(input.name) ?? null);
    case "timeline":
      return String(history.revision());
  }
}
