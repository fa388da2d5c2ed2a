import { z } from "zod";
import { addCaption, performEdit, proposeEdit } from "../../api/project/perform.ts";
import { shapeOf } from "../../core/input.ts";
import { textOverlay } from "../../operations/text/text-overlay.ts";
import { COMMANDS } from "../../timeline/batch.ts";
import { defineTool, type Tool } from "../tool.ts";

const COMMAND_HELP = `Edits the timeline with commands {type, ...}: all apply, or none, and the reply gives failed_index. Times are seconds. Track 1 is lowest; tracks composite and mix. New clips are clip_001, clip_002... (next_clip_id), usable in the same batch.
add_clip {asset_id|scene_id, track=1, start_time=track's end, duration, source_start, source_end, audio_track, +set_clip's}
trim {clip_id, new_duration|trim_end, trim_start}: trim_* cut seconds off; negative extends
split {clip_id, time}: on the timeline; the 2nd half gets the next id
move {clip_id, start_time, track}
delete {clip_id}: or a caption's id, or "music"
set_clip {clip_id, volume, mute, fit: contain|cover|blur, region: {x,y,width,height} in fractions}
add_effect {clip_id, effect, params}: fade_in, fade_out {duration}, or any op in describe_plan. No clip_id: on the whole programme
remove_effect {clip_id, effect|index}
add_transition {clip_id, transition=fade, duration=0.5, audio}: into this clip; it and later ones move earlier by duration
remove_transition {clip_id}
trim_sound {clip_id, lead, lag}: sound starts lead s before and ends lag s after the picture. J cut: lead 1, and lag -1 on the clip before
set_keyframes {clip_id, keyframes: [{time (in the clip), position: [x,y] (centre, fractions), scale, opacity, volume, easing: linear|ease_in|ease_out|ease_in_out}]}
set_track {track, volume, mute}
set_canvas {width, height, fps, fit, loudness (LUFS)}: default: the first video's
set_music {asset_id, volume=0.25, loop, fade_in, fade_out, duck (0-1, under speech)}
add_caption {text, start_time, duration, params}
load_plan {plan}: replaces the timeline with an EditPlan
Clips on a track may not overlap. On add_clip, trim, delete and effects, ripple: true moves the track's later clips with the change; all_tracks: true (on transitions too) moves every track and caption.`;

type Shape = z.core.JSONSchema.JSONSchema;

/** Each field by its type alone. Clients need no more to send it, and the commands check the rest. */
function outlineOf(schema: z.ZodType): Record<string, Shape> {
  const bare = (shape: unknown): Shape => {
    const { type, items, anyOf }: Shape = Object(shape);
    return anyOf
      ? bare(anyOf[0])
      : { type: [type].flat()[0], ...(items !== undefined && { items: bare(items) }) };
  };
  return Object.fromEntries(
    Object.entries(shapeOf(schema).properties ?? {}).map(([name, shape]) => [name, bare(shape)]),
  );
}

const commandFields = Object.fromEntries(COMMANDS.flatMap(({ schema }) => Object.entries(outlineOf(schema))));

/** Anything passes, so that a misshapen batch gets an ordinary reply with errors. */
function operations(items: Shape): z.ZodUnknown {
  return z.unknown().meta({ type: "array", items });
}

/** A field of text_overlay, which checks it. */
function look(field: string, description: string, shape: Shape = {}): z.ZodOptional<z.ZodUnknown> {
  return z
    .unknown()
    .meta({ ...outlineOf(textOverlay.schema)[field], ...shape, description })
    .optional();
}

export const EDIT_TOOLS: readonly Tool[] = [
  defineTool({
    name: "propose_edit",
    title: "Try an edit",
    description: "Says what perform_edit would do with the same operations, and changes nothing.",
    effect: "reads",
    input: { operations: operations({ type: "object" }) },
    run: proposeEdit,
  }),
  defineTool({
    name: "perform_edit",
    title: "Edit the timeline",
    description: COMMAND_HELP,
    effect: "replaces",
    input: {
      operations: operations({ type: "object", properties: commandFields, required: ["type"] }),
      expected_revision: z.int().optional().describe("Refuse if the timeline has changed since."),
    },
    run: performEdit,
  }),
  defineTool({
    name: "add_caption",
    title: "Add a caption",
    description:
      "Shows text over the timeline, from start_time for duration seconds. To remove it, delete its id with perform_edit.",
    effect: "adds",
    input: {
      text: z.string(),
      start_time: z.number(),
      duration: z.number(),
      style: look("style", "boxed (default), outline or clean."),
      position: look("position", "[x, y] in fractions. Default: [0.5, 0.9]."),
      anchor: look("anchor", "center (default), top_left, bottom_center..."),
      font: look("font", "anton, bebas-neue, lato-bold or poppins-bold."),
      font_size: look("font_size", "Canvas pixels."),
      text_color: look("text_color", "[r, g, b]."),
      background_color: look("background_color", "[r, g, b, a], or null for none.", {
        type: ["array", "null"],
      }),
      animation: look("animation", "fade, pop or slide."),
      keyframes: look("keyframes", "[{time (in the caption), position, scale, opacity}]."),
    },
    run: addCaption,
  }),
];
