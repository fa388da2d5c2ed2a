import { z } from "zod";
import { sequence } from "../../compose/sequence.ts";
import { LIMITS } from "../../core/limits.ts";
import { Failure } from "../../core/problem.ts";
import { shownSeconds, toFrames } from "../../core/time.ts";
import { duration, time } from "../../operations/fields.ts";
import { withChanges } from "../../operations/registry.ts";
import { textOverlay } from "../../operations/text/text-overlay.ts";
import { type Caption, captionOperation } from "../edit.ts";
import { atWord, finishedTime } from "../words.ts";
import { type CommandContext, defineCommand, params } from "./command.ts";
import { effectCheck } from "./try-effect.ts";

export const addCaption = defineCommand({
  name: "add_caption",
  help: "{text, start_time|at_word, duration, params}",
  fields: { text: z.string(), start_time: time.optional(), at_word: atWord.optional(), duration, params },
  async apply({ text, start_time, at_word, duration, params }, context) {
    const { draft, attachments } = context;
    checkRoom(draft.rest.captions, "captions. For speech, use the add_subtitles effect");
    const { start, attachedTo } = await finishedTime(
      { field: "start_time", seconds: start_time, word: at_word },
      draft,
      "",
      context.findings,
    );
    const spec = { ...params, op: textOverlay.name, text };
    const caption = await checked(
      { id: draft.issue("caption"), start, end: start + duration, spec, attachedTo },
      context,
    );
    draft.update({ captions: [...draft.rest.captions, caption] });
    await attachments.attach(caption);
  },
});

export const setCaption = defineCommand({
  name: "set_caption",
  help: "{id, text, start_time, duration, params}: only what changes",
  fields: {
    id: z.string().optional(),
    // `delete` names a caption as `clip_id`, and `caption_id` is the other name that one would guess.
    clip_id: z.string().optional(),
    caption_id: z.string().optional(),
    text: z.string().optional(),
    start_time: time.optional(),
    duration: duration.optional(),
    params,
  },
  flatParams: true,
  async apply(values, context) {
    const { draft, attachments } = context;
    const id = values.id ?? values.caption_id ?? values.clip_id ?? "";
    await attachments.settle([id]);
    const { captions } = draft.rest;
    const old = captions.find((caption) => caption.id === id);
    if (!old) {
      const message = `The timeline has no caption "${id}". inspect_timeline lists the captions.`;
      throw new Failure("unknown_caption", message, { field: "id", value: id });
    }
    const { start_time: start = old.start, duration = old.end - old.start, text } = values;
    const spec = withChanges(old.spec, { ...values.params, ...(text !== undefined && { text }) });
    const caption = await checked({ ...old, start, end: start + duration, spec }, context);
    draft.update({ captions: captions.with(captions.indexOf(old), caption) });
    await attachments.attach(caption);
  },
});

export const addMarker = defineCommand({
  name: "add_marker",
  help: "{time|at_word, title}: a chapter",
  fields: {
    title: z.string().min(1).max(LIMITS.textLength),
    time: time.optional(),
    at_word: atWord.optional(),
  },
  async apply({ title, time, at_word }, context) {
    const { draft, attachments } = context;
    checkRoom(draft.rest.markers, "markers. Delete one first");
    const { start, attachedTo } = await finishedTime(
      { field: "time", seconds: time, word: at_word },
      draft,
      "",
      context.findings,
    );
    const marker = { id: draft.issue("marker"), title, time: start, attachedTo };
    draft.update({ markers: [...draft.rest.markers, marker] });
    await attachments.attach(marker);
  },
});

/** Text does not depend on what lies under it, so it is tried on a blank canvas. */
async function checked(caption: Caption, context: CommandContext): Promise<Caption> {
  const { canvas, frames, rate } = context.draft;
  const end = toFrames(caption.end, rate);
  if (end > frames + 1) {
    const limit = shownSeconds(frames, rate);
    const message = `${caption.id} runs past the last clip's end, ${limit} s. It shows only while there is a programme.`;
    context.findings.warn("caption_past_end", message, { limit });
  }
  const blank = sequence([], { ...canvas, transparent: false }, end + 1);
  const { window: _, ...spec } = await effectCheck(context)(captionOperation(caption), blank);
  return { ...caption, spec };
}

function checkRoom(items: readonly unknown[], advice: string): void {
  const limit = LIMITS.captions;
  if (items.length >= limit)
    throw new Failure("limit_exceeded", `A timeline holds at most ${limit} ${advice}.`, { limit });
}
