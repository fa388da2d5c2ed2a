import { z } from "zod";
import { TRANSITIONS, type Transition } from "../../compose/placement.ts";
import { Failure } from "../../core/problem.ts";
import { shownSeconds, toFrames } from "../../core/time.ts";
import { duration, time } from "../../operations/fields.ts";
import type { Draft, Found } from "../draft.ts";
import { endOf } from "../edit.ts";
import { transitionTooLong } from "../overlaps.ts";
import { clipId, defineCommand, replaceClip, rippleAfter, rippleFields, trackId } from "./command.ts";

export const move = defineCommand({
  name: "move",
  help: "{clip_id, start_time, track}",
  fields: { clip_id: clipId, start_time: time.optional(), track: trackId.optional() },
  apply({ clip_id, start_time, track }, { draft }) {
    const found = draft.find(clip_id);
    const start = start_time === undefined ? found.clip.start : toFrames(start_time, draft.rate);
    const to = track ?? found.track;
    if (start === found.clip.start && to === found.track) return;
    dropTransitions(found, draft);
    const { clip } = draft.find(clip_id);
    if (to === "music" && clip.content.picture) {
      const message = `${clip_id} has a picture, and the music track plays only sound. Add the file there with add_clip.`;
      throw new Failure("schema_invalid", message, { field: "track", value: to });
    }
    const attachedTo = to === clip.attachedTo || to === "music" ? undefined : clip.attachedTo;
    draft.put({ ...clip, start, attachedTo }, to);
  },
});

export const swap = defineCommand({
  name: "swap",
  help: "{clip_id, with}",
  fields: { clip_id: clipId, with: clipId },
  async apply(values, { draft, attachments }) {
    if (values.with === values.clip_id)
      throw new Failure("schema_invalid", "Name another clip to swap it with.", {
        field: "with",
        value: values.with,
      });
    await attachments.settle([values.with]);
    const [one, other] = [draft.find(values.clip_id), draft.find(values.with)];
    const [first, second] = one.clip.start <= other.clip.start ? [one, other] : [other, one];
    // On one track, the clips between them move so that nothing after them has to.
    const by = first.track === second.track ? second.clip.frames - first.clip.frames : 0;
    const between = draft
      .clipsIn(first.track, { from: first.clip.start, to: second.clip.start })
      .filter(({ start }) => by !== 0 && start > first.clip.start);
    for (const clip of between) draft.put({ ...clip, start: clip.start + by });
    // A transition belongs to its cut, and stays there.
    const into = ({ clip: { start, transition, attachedTo } }: Found): object => ({
      start,
      transition,
      attachedTo,
    });
    draft.put({ ...second.clip, ...into(first) }, first.track);
    draft.put({ ...first.clip, ...into(second), start: second.clip.start + by }, second.track);
  },
});

export const remove = defineCommand({
  name: "delete",
  help: '{clip_id}: or the id of a caption, marker or effect, or "music"',
  fields: { clip_id: clipId, ...rippleFields },
  apply(values, { draft }) {
    for (const list of ["captions", "markers", "effects"] as const) {
      const items: readonly { id: string }[] = draft.rest[list];
      const left = items.filter(({ id }) => id !== values.clip_id);
      if (left.length < items.length) return draft.update({ [list]: left });
    }
    const found = draft.find(values.clip_id);
    const { clip, track, previous, next } = found;
    const freed = Math.min(endOf(clip), next?.start ?? Infinity) - Math.max(clip.start, endOf(previous));
    const ripple = rippleAfter(found, -Math.max(0, freed), values);
    dropTransitions(found, draft);
    draft.remove(clip.id);
    if (ripple) draft.ripple(track, ripple);
  },
});

const { all_tracks } = rippleFields;

export const addTransition = defineCommand({
  name: "add_transition",
  help: "{clip_id, transition=fade, duration=0.5, audio}: into this clip; it and later ones move earlier by duration",
  fields: {
    clip_id: clipId,
    transition: z.enum(TRANSITIONS).default("fade"),
    duration: duration.default(0.5),
    audio: z.boolean().default(true),
    all_tracks,
  },
  apply(values, { draft }) {
    const found = draft.find(values.clip_id);
    const { clip, previous } = found;
    const { rate } = draft;
    if (!previous || endOf(previous) < clip.start) {
      const gap = previous
        ? `Move it to ${shownSeconds(endOf(previous), rate)} s`
        : "Name the clip after the cut";
      const message = `No clip ends where ${clip.id} starts, so there is nothing to make a transition from. ${gap}, or use the fade_in effect.`;
      throw new Failure("no_cut", message, { field: "clip_id", value: clip.id });
    }
    const frames = Math.max(1, toFrames(values.duration, rate));
    if (frames >= Math.min(previous.frames, clip.frames)) throw transitionTooLong(previous, clip, rate);
    setTransition(found, { type: values.transition, frames, audio: values.audio }, values.all_tracks, draft);
  },
});

export const removeTransition = defineCommand({
  name: "remove_transition",
  help: "{clip_id}",
  fields: { clip_id: clipId, all_tracks },
  apply({ clip_id, all_tracks }, { draft }) {
    const found = draft.find(clip_id);
    if (found.clip.transition) return setTransition(found, undefined, all_tracks, draft);
    const message = `${clip_id} starts with no transition. Name the clip that the transition leads into.`;
    throw new Failure("no_transition", message, { field: "clip_id", value: clip_id });
  },
});

/** A transition overlaps its clips, as in a plan, so the clip and those after it move by the change in its length. */
function setTransition(
  found: Found,
  transition: Transition | undefined,
  allTracks: boolean,
  draft: Draft,
): void {
  const { clip, previous } = found;
  const by = Math.max(0, endOf(previous) - clip.start) - (transition?.frames ?? 0);
  replaceClip(
    found,
    { ...clip, start: clip.start + by, transition },
    { from: clip.start, by, allTracks },
    draft,
  );
}

function dropTransitions({ clip, next }: Found, draft: Draft): void {
  for (const { id } of next ? [clip, next] : [clip]) draft.dropTransition(id);
}
