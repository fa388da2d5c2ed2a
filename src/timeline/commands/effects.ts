import { z } from "zod";
import { movedCurves } from "../../compose/curves.ts";
import { FADE_CURVES } from "../../core/fade.ts";
import { LIMITS } from "../../core/limits.ts";
import { clamp } from "../../core/numbers.ts";
import { Failure } from "../../core/problem.ts";
import { toFrames } from "../../core/time.ts";
import type { OperationSpec } from "../../operations/definition.ts";
import { duration } from "../../operations/fields.ts";
import type { StoredClip, StoredTimeline } from "../stored.ts";
import { rulerFor, withEffect, withoutEffect } from "../takes.ts";
import { type Found, findClip, following, withClip } from "../tracks.ts";
import { type Command, clipId, defineCommand, readParams, rippleFields } from "./command.ts";

/** Effects that belong to a clip's ends, wherever those are trimmed to. */
const FADES = new Map<string, "fadeIn" | "fadeOut">([
  ["fade_in", "fadeIn"],
  ["fade_out", "fadeOut"],
]);

const fadeParams = z.strictObject({
  duration: duration.default(1),
  curve: z.enum(FADE_CURVES).default("sqrt"),
});

const addEffect = defineCommand(
  "add_effect",
  { clip_id: clipId.optional(), effect: z.string(), params: z.looseObject({}).default({}), ...rippleFields },
  async (timeline, values, supplies) => {
    const { clip_id, effect, params } = values;
    const spec = { ...params, op: effect };
    const fade = FADES.get(effect);
    if (clip_id === undefined) {
      checkRoom(timeline.programme);
      const asked = fade ? { ...params, op: "fade", mode: effect.slice("fade_".length) } : spec;
      return {
        ...timeline,
        programme: [...timeline.programme, await supplies.programmeEffect(timeline, asked)],
      };
    }
    const found = findClip(timeline, clip_id);
    const { clip } = found;
    const { rate } = timeline.canvas;
    if (fade) {
      const { duration, curve } = readParams(fadeParams, params);
      const frames = clamp(toFrames(duration, rate), 1, clip.frames);
      return withClip(timeline, { ...clip, [fade]: { frames, curve } });
    }
    checkRoom(clip.take.effects);
    const changed = await withEffect(clip, spec, rulerFor(supplies, rate));
    return withRetimed(timeline, found, changed, values);
  },
);

const removeEffect = defineCommand(
  "remove_effect",
  {
    clip_id: clipId.optional(),
    effect: z.string().optional(),
    index: z.int().min(0).optional(),
    ...rippleFields,
  },
  async (timeline, values, supplies) => {
    const { clip_id, effect } = values;
    if (clip_id === undefined) {
      const index = indexIn(timeline.programme, "The programme", values);
      return { ...timeline, programme: timeline.programme.toSpliced(index, 1) };
    }
    const found = findClip(timeline, clip_id);
    const { clip } = found;
    const fade = effect && FADES.get(effect);
    if (fade && clip[fade]) return withClip(timeline, { ...clip, [fade]: undefined });
    const index = indexIn(
      clip.take.effects.map(({ spec }) => spec),
      clip.id,
      values,
    );
    const changed = await withoutEffect(clip, index, rulerFor(supplies, timeline.canvas.rate));
    return withRetimed(timeline, found, changed, values);
  },
);

export const EFFECT_COMMANDS: readonly Command[] = [addEffect, removeEffect];

/** Puts in a clip whose length an effect may have changed. Its keyframes keep their share of it. */
function withRetimed(
  timeline: StoredTimeline,
  found: Found,
  changed: StoredClip,
  ripple: Parameters<typeof following>[2],
): StoredTimeline {
  const { frames } = found.clip;
  const curves = movedCurves(changed.curves, (frame) => Math.round((frame * changed.frames) / frames));
  return withClip(timeline, { ...changed, curves }, following(found, changed.frames - frames, ripple));
}

/** Which effect a command means: the one at `index`, or else the last of that name. */
function indexIn(
  specs: readonly OperationSpec[],
  owner: string,
  { effect, index }: { effect?: string | undefined; index?: number | undefined },
): number {
  const position = index ?? specs.findLastIndex(({ op }) => op === effect);
  const op = specs[position]?.op;
  if (op && op === (effect ?? op)) return position;
  const listed = specs.map((spec, at) => `${at} ${spec.op}`).join(", ") || "none";
  const message = `${owner} has no such effect. Give an effect or an index that it has: ${listed}.`;
  throw new Failure("unknown_effect", message, {
    field: index === undefined ? "effect" : "index",
    value: index ?? effect ?? null,
  });
}

function checkRoom(effects: readonly unknown[]): void {
  const limit = LIMITS.operationsPerList;
  if (effects.length >= limit)
    throw new Failure(
      "limit_exceeded",
      `There are ${limit} effects here, the most allowed. Remove one first.`,
      { limit },
    );
}
