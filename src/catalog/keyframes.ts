import { keyframeJpeg } from "../analysis/keyframe.ts";
import type { Image } from "../core/budget.ts";
import { BUDGET } from "../core/budget.ts";
import type { Findings } from "../core/findings.ts";
import type { ProjectContext } from "../project/context.ts";
import type { Scene } from "./scenes.ts";

/** What a reply shows besides its JSON. */
export interface Illustrated {
  images: Image[];
  note?: string | undefined;
}

/** The keyframes of the first `count` scenes that have a picture, and a note that names the rest. */
export async function showKeyframes(
  context: ProjectContext,
  scenes: readonly Scene[],
  count: number,
  findings: Findings,
): Promise<Illustrated & { ids: string[] }> {
  const visible = scenes.filter(({ source }) => source.picture);
  const made = visible.slice(0, count).map(({ id, source, shot, words, from, to }) =>
    findings.attempt({ location: id }, async () => {
      const jpeg = await keyframeJpeg(
        context.runtime,
        source,
        words ? (from + to) >> 1 : shot.keyframe,
        context.task.signal,
      );
      return { id, image: { label: `scene ${id}:`, data: jpeg.toString("base64") } };
    }),
  );
  const shown = (await Promise.all(made)).filter((keyframe) => keyframe !== undefined);
  const rest = visible.slice(count).map(({ id }) => id);
  const note =
    rest.length > 0
      ? `Keyframes omitted for ${rest.length} scenes (call scene_keyframes, ${BUDGET.images} ids at a time): ${rest.join(", ")}`
      : undefined;
  return { ids: shown.map(({ id }) => id), images: shown.map(({ image }) => image), note };
}
