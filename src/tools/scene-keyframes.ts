import type { Illustrated } from "../catalog/keyframes.ts";
import { showKeyframes } from "../catalog/keyframes.ts";
import { scenesNamed } from "../catalog/scenes.ts";
import { BUDGET } from "../core/budget.ts";
import { Findings } from "../core/findings.ts";
import type { Problem } from "../core/problem.ts";
import { sceneIds } from "./shared/fields.ts";
import { defineTool } from "./shared/tool.ts";

/** A JPEG for each of up to 12 scenes, or an `unknown_scene_ids` problem. */
export const sceneKeyframes = defineTool({
  name: "scene_keyframes",
  title: "Show scenes",
  description: "Shows a keyframe for each of up to 12 scenes.",
  group: "footage",
  effect: "reads",
  input: { scene_ids: sceneIds },
  async run(
    { scene_ids },
    context,
  ): Promise<Problem | (Illustrated & { scene_ids: string[]; warnings?: Problem[] })> {
    const scenes = await scenesNamed(context, scene_ids);
    if (!Array.isArray(scenes)) return scenes;
    const findings = new Findings();
    const { ids, ...shown } = await showKeyframes(context, scenes, BUDGET.images, findings);
    return { scene_ids: ids, ...(findings.errors.length > 0 && { warnings: findings.errors }), ...shown };
  },
});
