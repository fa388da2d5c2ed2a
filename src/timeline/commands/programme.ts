import { z } from "zod";
import { completeSize, FITS, nearestEven } from "../../core/geometry.ts";
import { LIMITS } from "../../core/limits.ts";
import { Failure } from "../../core/problem.ts";
import { rateFromFps } from "../../core/time.ts";
import { duration, fps, fraction, pixels } from "../../operations/fields.ts";
import { withCanvas } from "../canvas.ts";
import { issue } from "../stored.ts";
import { withTrack } from "../tracks.ts";
import { type Command, defineCommand, time, trackNumber, volume } from "./command.ts";

const setTrack = defineCommand(
  "set_track",
  { track: trackNumber, volume: volume.optional(), mute: z.boolean().optional() },
  (timeline, { track, volume, mute }) =>
    withTrack(timeline, track, (own) => ({ ...own, volume: volume ?? own.volume, muted: mute ?? own.muted })),
);

const setCanvas = defineCommand(
  "set_canvas",
  {
    width: pixels.optional(),
    height: pixels.optional(),
    fps: fps.optional(),
    fit: z.enum(FITS).optional(),
    loudness: z.number().min(-40).max(-5).nullable().optional(),
  },
  (timeline, { width, height, fps, fit = timeline.output.fit, loudness = timeline.output.loudness }) => {
    const sides = { width: width && nearestEven(width), height: height && nearestEven(height) };
    const output = { ...timeline.output, fit, loudness: loudness ?? undefined };
    return withCanvas(
      { ...timeline, output },
      {
        size: width || height ? completeSize(sides, timeline.canvas.size) : undefined,
        rate: fps ? rateFromFps(fps) : undefined,
      },
    );
  },
);

const setMusic = defineCommand(
  "set_music",
  {
    asset_id: z.string(),
    volume: volume.default(0.25),
    loop: z.boolean().default(true),
    fade_in: time.default(0),
    fade_out: time.default(0),
    duck: fraction.default(0),
  },
  async (
    timeline,
    { asset_id: asset, volume: gain, loop, fade_in: fadeIn, fade_out: fadeOut, duck },
    supplies,
  ) => {
    if (!(await supplies.source(asset)).sound) {
      const message = `${asset} has no sound. Name an asset with music.`;
      throw new Failure("source_has_no_sound", message, { field: "asset_id", value: asset });
    }
    const { duckAttack = 0.2, duckRelease = 0.5 } = timeline.music ?? {};
    return { ...timeline, music: { asset, gain, loop, fadeIn, fadeOut, duck, duckAttack, duckRelease } };
  },
);

const addCaption = defineCommand(
  "add_caption",
  { text: z.string(), start_time: time, duration, params: z.looseObject({}).default({}) },
  async (before, { text, start_time: start, duration, params }, supplies) => {
    if (before.captions.length >= LIMITS.captions) {
      const message = `A timeline holds at most ${LIMITS.captions} captions. For speech, use the add_subtitles effect.`;
      throw new Failure("limit_exceeded", message, { limit: LIMITS.captions });
    }
    const [id, timeline] = issue(before, "caption");
    const asked = { id, start, end: start + duration, spec: { ...params, op: "text_overlay", text } };
    const { window: _, ...spec } = await supplies.captionEffect(timeline, asked);
    return { ...timeline, captions: [...timeline.captions, { ...asked, spec }] };
  },
);

const loadPlan = defineCommand(
  "load_plan",
  { plan: z.unknown().meta({ type: "object" }) },
  (timeline, { plan }, supplies) => supplies.plan(plan, timeline),
);

export const PROGRAMME_COMMANDS: readonly Command[] = [setTrack, setCanvas, setMusic, addCaption, loadPlan];
