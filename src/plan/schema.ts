import { z } from "zod";
import { TRANSITIONS } from "../compose/placement.ts";
import { FITS } from "../core/geometry.ts";
import { LIMITS } from "../core/limits.ts";
import { box, duration, filePath, fps, fraction, pixels, seconds } from "../operations/fields.ts";
import { QUALITIES } from "../render/encoding.ts";

const wordIndex = z.int().min(0);
const span = z.number().min(0).max(LIMITS.seconds);

/** An operation's own fields are checked against its definition when it is applied. */
export const operationList = z
  .array(z.looseObject({ op: z.string() }))
  .max(LIMITS.operationsPerList)
  .default([]);

const footageFields = {
  scene_id: z.string().optional().describe("A scene from build_catalog."),
  source: filePath.optional().describe("In place of scene_id: any video or photo, analysed or not."),
  start: seconds
    .optional()
    .describe("Seconds on the source's clock, not the scene's. Default: the scene's start."),
  end: seconds.optional().describe("Seconds on the source's clock. Default: the scene's end."),
  duration: duration.optional().describe("In place of end. A photo lasts 3 s by default."),
  words: z
    .strictObject({ from: wordIndex, to: wordIndex })
    .optional()
    .describe(
      "In place of start and end: word indices from get_transcript, both included. Cuts land in the quiet.",
    ),
  remove: z
    .array(
      z.strictObject({
        start: seconds.optional(),
        end: seconds.optional(),
        from: wordIndex.optional(),
        to: wordIndex.optional(),
      }),
    )
    .max(LIMITS.segments)
    .optional()
    .describe("Ranges to drop: {start, end} on the source's clock, or word indices {from, to}."),
  audio_track: z.int().min(0).optional().describe("Which of several audio tracks, from 0."),
  operations: operationList.describe("Applied in order. Pixel values refer to the clip's own size."),
};

export const transitionSchema = z.strictObject({
  type: z.enum(TRANSITIONS).describe("An FFmpeg xfade name. fade is a plain crossfade."),
  duration: duration.describe("Seconds. Shorter than either segment."),
  audio: z.boolean().default(true).describe("Crossfade the sound too."),
});

export const segmentSchema = z.strictObject({
  ...footageFields,
  transition_in: transitionSchema
    .optional()
    .describe("Overlaps the segment before, which shortens the programme."),
});

export const overlaySchema = z.strictObject({
  ...footageFields,
  at: span.describe("Seconds on the programme, before its post_operations."),
  region: box.optional().describe("Where it goes, for picture-in-picture. Default: the full frame."),
  fit: z.enum(FITS).optional().describe("Default: cover, or contain if it has transparency."),
  volume: z
    .number()
    .min(0)
    .max(100)
    .default(0)
    .describe("A multiplier for its own sound: 1 is as recorded. The sound below goes on."),
});

export const outputSchema = z.strictObject({
  width: pixels.optional().describe("The final width. Default: the largest picture in the main orientation."),
  height: pixels.optional().describe("The final height."),
  fps: fps.optional().describe("Default: the rate that fills most of the time."),
  fit: z
    .enum(FITS)
    .default("contain")
    .describe("For other shapes: black bars, a crop, or a blurred backdrop."),
  quality: z.enum(QUALITIES).default("standard").describe("Speed against fidelity."),
  loudness: z
    .number()
    .min(-40)
    .max(-5)
    .optional()
    .describe("In LUFS, such as -14 for the web or -16 for podcasts."),
});

export const musicSchema = z.strictObject({
  source: filePath.describe("Any file with sound."),
  gain: z.number().min(0).max(100).default(0.25).describe("A multiplier."),
  loop: z.boolean().default(true).describe("Repeat it to the end."),
  fade_in: span.default(0).describe("Seconds."),
  fade_out: span.default(0).describe("Seconds."),
  duck: fraction.optional().describe("The share of its level that it gives up under speech, such as 0.7."),
  duck_attack: span.default(0.2).describe("Seconds to go down before speech."),
  duck_release: span.default(0.5).describe("Seconds to come back."),
  sync_cuts: z.boolean().default(false).describe("Move each cut onto the nearest beat."),
});

export const planSchema = z.strictObject({
  segments: z.array(segmentSchema).min(1).max(LIMITS.segments).describe("Played in order."),
  overlays: z
    .array(overlaySchema)
    .max(LIMITS.segments)
    .default([])
    .describe("B-roll and pictures over the programme."),
  post_operations: operationList.describe("Applied to the whole programme."),
  music_bed: musicSchema.optional().describe("Music under the whole programme."),
  output: outputSchema.optional().describe("The finished file."),
});

export type EditPlan = z.input<typeof planSchema>;
export type Segment = z.output<typeof segmentSchema>;
export type Overlay = z.output<typeof overlaySchema>;
export type PlanOutput = z.output<typeof outputSchema>;
export type MusicBed = z.output<typeof musicSchema>;
/** What segments and overlays share. */
export type Selection = Omit<Segment, "transition_in">;
