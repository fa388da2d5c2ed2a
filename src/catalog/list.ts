import { sep } from "node:path";
import { Findings } from "../core/findings.ts";
import { Failure, failureOf } from "../core/problem.ts";
import type { Source } from "../media/source.ts";
import type { Analysed } from "../project/assets.ts";
import type { ProjectContext } from "../project/context.ts";
import { isFolder } from "../project/media-files.ts";
import { nothingAnalysed } from "../project/working-set.ts";
import type { Scene } from "./scenes.ts";
import { shotScene, speechScene } from "./scenes.ts";
import type { PassageLimits } from "./sentences.ts";
import { passagesWithin } from "./sentences.ts";

export interface SceneQuery {
  /** Analysed files or folders. Default: the working set. */
  sources?: readonly string[] | undefined;
  /** `speech` lists passages of whole sentences in place of shots. */
  mode?: "visual" | "speech" | undefined;
  speech?: Partial<PassageLimits> | undefined;
}

const USUAL_PASSAGES: PassageLimits = { min_duration: 10, max_duration: 60, pause_duration: 0.8 };

/** Every scene of the given sources, or of the working set. A file that has changed or gone is reported and left out. */
export async function listScenes(
  context: ProjectContext,
  request: SceneQuery,
  findings: Findings,
): Promise<Scene[]> {
  const assets = request.sources?.length
    ? await assetsAt(context, request.sources)
    : context.media.workingSet();
  if (assets.length === 0 && context.project.workingSet.running.size === 0) throw nothingAnalysed();
  const lists = assets.map((asset) =>
    findings.attempt({}, async () => {
      const source = await context.media.openAnalysed(asset);
      if (request.mode === "speech")
        return spokenScenes(context, asset.label, source, { ...USUAL_PASSAGES, ...request.speech });
      return context.media.shotsOf(source).map((shot, index) => shotScene(asset.label, source, shot, index));
    }),
  );
  const scenes = (await Promise.all(lists)).flatMap((list) => list ?? []);
  const [fault] = findings.errors;
  if (fault && findings.errors.length === assets.length) throw failureOf(fault);
  return scenes;
}

function spokenScenes(
  context: ProjectContext,
  label: string,
  source: Source,
  limits: PassageLimits,
): Scene[] {
  const { words = [], firstWord = 0 } = context.knownTranscript(source) ?? {};
  return passagesWithin(words, limits).flatMap(
    ({ first, last }) => speechScene(context, label, source, firstWord + first, firstWord + last) ?? [],
  );
}

/** Naming a file or a folder that was analysed before brings it back into the working set. */
async function assetsAt(context: ProjectContext, typed: readonly string[]): Promise<Analysed[]> {
  const { project, media } = context;
  const working = media.workingSet();
  const found = new Map<string, Analysed>();
  for (const path of typed.map((name) => media.locateSource(name))) {
    const isWanted = (other: string): boolean => other === path || other.startsWith(path + sep);
    const current = working.filter((asset) => isWanted(asset.path));
    const earlier = project.assets
      .analysed()
      .filter((asset) => isWanted(asset.path) && !current.some((other) => other.path === asset.path));
    const matches = [...current, ...(await stillThere(earlier, context))];
    if (matches.length === 0 && ![...project.workingSet.running.keys()].some(isWanted)) {
      // A file that cannot be read at all is refused for that.
      if (!(await isFolder(path))) await media.openAsItIs(path);
      const message = `${path} has not been analysed as it is now. Call analyze_video on it first.`;
      throw new Failure("not_analysed", message, { value: path });
    }
    for (const asset of matches) found.set(asset.label, asset);
  }
  const returning = [...found.values()].filter((asset) => !working.includes(asset));
  if (returning.length > 0) project.workingSet.add(...working, ...returning);
  return [...found.values()];
}

/** Those whose files still hold what was analysed. */
async function stillThere(assets: readonly Analysed[], { media }: ProjectContext): Promise<Analysed[]> {
  const findings = new Findings();
  const now = await Promise.all(
    assets.map(({ path }) => findings.attempt({}, () => media.fingerprintAt(path))),
  );
  return assets.filter(({ fingerprint }, index) => fingerprint === now[index]);
}
