import type { Fade } from "../../compose/placement.ts";
import { Failure } from "../../core/problem.ts";
import { shownSeconds, toFrames } from "../../core/time.ts";
import { duration, signedTime, time } from "../../operations/fields.ts";
import { keyframes, settingFields, withSettings } from "../clip-settings.ts";
import type { Draft } from "../draft.ts";
import type { Clip } from "../edit.ts";
import { transitionFrames } from "../overlaps.ts";
import { paceOf, slipClip, trimClip } from "../trim.ts";
import { clipId, defineCommand, replaceClip, rippleAfter, rippleFields } from "./command.ts";

export const trim = defineCommand({
  name: "trim",
  help: "{clip_id, new_duration|trim_end, trim_start}: trim_* cut seconds off; negative extends",
  fields: {
    clip_id: clipId,
    new_duration: duration.optional(),
    trim_start: signedTime.optional(),
    trim_end: signedTime.optional(),
    ...rippleFields,
  },
  async apply(values, { draft }) {
    const { new_duration, trim_start, trim_end } = values;
    if ((new_duration ?? trim_start ?? trim_end) === undefined || (new_duration && trim_end !== undefined))
      throw new Failure(
        "schema_invalid",
        "trim takes trim_start, or one of new_duration and trim_end, or both.",
      );
    const found = draft.find(values.clip_id);
    const { clip } = found;
    const { rate } = draft;
    const from = toFrames(trim_start ?? 0, rate);
    const to = new_duration
      ? from + toFrames(new_duration, rate)
      : clip.frames - toFrames(trim_end ?? 0, rate);
    const shown = await trimClip(clip, { from, to }, draft);
    const ripple = rippleAfter(found, shown.frames - clip.frames, values);
    replaceClip(found, ripple ? { ...shown, start: clip.start } : shown, ripple, draft);
  },
});

export const split = defineCommand({
  name: "split",
  help: "{clip_id, time}: on the timeline; the 2nd half gets the next id",
  fields: { clip_id: clipId, time },
  async apply(values, { draft }) {
    const { clip, previous, next } = draft.find(values.clip_id);
    const at = toFrames(values.time, draft.rate) - clip.start;
    const [first, last] = [transitionFrames(previous, clip), clip.frames - transitionFrames(clip, next)];
    if (at > first && at < last) return splitClip(clip, at, draft);
    const [start, end] = [first, last].map((frame) => shownSeconds(clip.start + frame, draft.rate));
    const message = `${clip.id} can be split between ${start} and ${end} s on the timeline, not at ${values.time} s.`;
    throw new Failure("time_out_of_range", message, {
      field: "time",
      value: values.time,
      detail: { start, end },
    });
  },
});

export const slip = defineCommand({
  name: "slip",
  help: "{clip_id, by}: it stays in place, and plays from by s later in its source",
  fields: { clip_id: clipId, by: signedTime },
  async apply({ clip_id, by }, { draft, attachments }) {
    const { clip } = draft.find(clip_id);
    const slipped = await slipClip(clip, toFrames(by / paceOf(clip.content), draft.rate), draft);
    await attachments.keepingTitles(clip_id, () => draft.put(slipped));
  },
});

export const trimSound = defineCommand({
  name: "trim_sound",
  help: "{clip_id, lead, lag}: sound starts lead s before and ends lag s after the picture. J cut: lead 1, and lag -1 on the clip before",
  fields: { clip_id: clipId, lead: settingFields.lead, lag: settingFields.lag },
  async apply({ clip_id, lead, lag }, { draft }) {
    draft.put(await withSettings(draft.find(clip_id).clip, { lead, lag }, draft));
  },
});

export const setKeyframes = defineCommand({
  name: "set_keyframes",
  help: "{clip_id, keyframes: [{time (in the clip), position: [x,y] (centre, fractions), scale, opacity, volume, easing: linear|ease_in|ease_out|ease_in_out}]}",
  fields: { clip_id: clipId, keyframes },
  async apply({ clip_id, keyframes }, { draft }) {
    draft.put(await withSettings(draft.find(clip_id).clip, { keyframes }, draft));
  },
});

/** Splits a clip `at` frames from its start. The second half gets the next id. */
export async function splitClip(clip: Clip, at: number, draft: Draft): Promise<void> {
  const left = await trimClip(clip, { from: 0, to: at }, draft);
  const right = await trimClip(clip, { from: at, to: clip.frames }, draft);
  draft.put({ ...left, fadeOut: restOf(clip.fadeOut, right.frames), soundLag: undefined });
  const head = { fadeIn: restOf(clip.fadeIn, left.frames), soundLead: undefined, transition: undefined };
  draft.putPart({ ...right, ...head, id: draft.issue("clip") }, clip.id);
}

/** What is left of a fade for the half of a clip that lies `frames` from its end. */
function restOf(fade: Fade | undefined, frames: number): Fade | undefined {
  const beyond = (fade?.beyond ?? 0) + frames;
  return fade && beyond < fade.frames ? { ...fade, beyond } : undefined;
}
