import { z } from "zod";
import type { Transition } from "../../compose/placement.ts";
import { TRANSITIONS } from "../../compose/placement.ts";
import { roundTo } from "../../core/numbers.ts";
import { Failure } from "../../core/problem.ts";
import { shownSeconds, toFrames, toSeconds } from "../../core/time.ts";
import { duration } from "../../operations/fields.ts";
import type { StoredTimeline } from "../stored.ts";
import { paceOf, shownSpan } from "../takes.ts";
import { endOf, type Found, findClip, transitionTooLong, withClip } from "../tracks.ts";
import { type Command, clipId, defineCommand, rippleFields, signedTime } from "./command.ts";

const { all_tracks } = rippleFields;

const addTransition = defineCommand(
  "add_transition",
  {
    clip_id: clipId,
    transition: z.enum(TRANSITIONS).default("fade"),
    duration: duration.default(0.5),
    audio: z.boolean().default(true),
    all_tracks,
  },
  (timeline, values) => {
    const found = findClip(timeline, values.clip_id);
    const { clip, previous } = found;
    const { rate } = timeline.canvas;
    if (!previous || endOf(previous) < clip.start) {
      const gap = previous
        ? `Move it to ${shownSeconds(endOf(previous), rate)} s`
        : "Name the clip after the cut";
      const message = `No clip ends where ${clip.id} starts, so there is nothing to make a transition from. ${gap}, or use the fade_in effect.`;
      throw new Failure("no_cut", message, { field: "clip_id", value: clip.id });
    }
    const frames = Math.max(1, toFrames(values.duration, rate));
    if (frames >= Math.min(previous.frames, clip.frames)) throw transitionTooLong(previous, clip, rate);
    return joined(
      timeline,
      found,
      { type: values.transition, frames, audio: values.audio },
      values.all_tracks,
    );
  },
);

const removeTransition = defineCommand(
  "remove_transition",
  { clip_id: clipId, all_tracks },
  (timeline, values) => {
    const found = findClip(timeline, values.clip_id);
    if (found.clip.transition) return joined(timeline, found, undefined, values.all_tracks);
    const message = `${values.clip_id} starts with no transition. Name the clip that the transition leads into.`;
    throw new Failure("no_transition", message, { field: "clip_id", value: values.clip_id });
  },
);

const trimSound = defineCommand(
  "trim_sound",
  { clip_id: clipId, lead: signedTime.optional(), lag: signedTime.optional() },
  async (timeline, values, supplies) => {
    const { clip } = findClip(timeline, values.clip_id);
    const { rate } = timeline.canvas;
    const measure = await supplies.measure(clip.take, rate);
    const span = shownSpan(clip, measure, rate);
    if (!span || !measure.source.sound)
      throw new Failure("source_has_no_sound", `${clip.id} has no sound to trim.`, {
        field: "clip_id",
        value: clip.id,
      });
    const extent = (field: "lead" | "lag", spare: number): number | undefined => {
      const value = values[field];
      if (value === undefined) return undefined;
      const limit = roundTo(Math.max(0, spare) / paceOf(clip.take), 3);
      if (value <= limit + toSeconds(0.5, rate)) return toFrames(value, rate);
      const message = `${field} (${value}) is more than the ${limit} s that the source has beyond ${clip.id}. Ask for less, or trim the clip first.`;
      throw new Failure("segment_end_exceeds_source", message, { field, value, limit });
    };
    const soundLead = extent("lead", span.start) ?? clip.soundLead;
    const soundLag = extent("lag", measure.source.duration - span.end) ?? clip.soundLag;
    return withClip(timeline, { ...clip, soundLead, soundLag });
  },
);

export const JOIN_COMMANDS: readonly Command[] = [addTransition, removeTransition, trimSound];

/** A transition overlaps its clips, as in a plan, so the clip and those after it move by the change in its length. */
function joined(
  timeline: StoredTimeline,
  { clip }: Found,
  transition: Transition | undefined,
  allTracks: boolean,
): StoredTimeline {
  const by = (clip.transition?.frames ?? 0) - (transition?.frames ?? 0);
  return withClip(
    timeline,
    { ...clip, start: clip.start + by, transition },
    { from: clip.start, by, allTracks },
  );
}
