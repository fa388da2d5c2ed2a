import { type Call, exportFile, type Fields } from "./server.ts";

export interface CaseContext {
  /** Calls a tool, and records its reply and the file that it wrote. */
  call: Call;
  /** Calls a tool without recording. */
  prepare: Call;
  /** The path for an output of this name. */
  output(name: string): string;
}

export type Case = (context: CaseContext) => Promise<unknown>;

/** Requests to `prepare_export`, by the name of the output. */
export type Exports = Record<string, Fields>;

export const SUBTITLES: Exports = { "out.srt": {}, "out.vtt": {} };
export const EDITORS: Exports = { "out.otio": {}, "out.fcpxml": {}, "out.xml": {}, "out.edl": {} };

export async function exportAll(
  { call, output }: CaseContext,
  exports: Exports,
  plan?: Fields,
): Promise<void> {
  for (const [name, request] of Object.entries(exports)) {
    await exportFile(call, { output_path: output(name), plan, ...request });
  }
}

export async function analyse(call: Call, ...paths: string[]): Promise<void> {
  for (const path of paths) await call("analyze_video", { path, profile: "editing", language: "en" });
}

/** Puts `group/` before each name. */
export function grouped<T>(
  group: string,
  items: Record<string, T>,
  toCase: (item: T, name: string) => Case,
): Record<string, Case> {
  return Object.fromEntries(
    Object.entries(items).map(([name, item]) => [`${group}/${name}`, toCase(item, name)]),
  );
}
