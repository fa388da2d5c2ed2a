import { z } from "zod";
import type { Fade } from "../../compose/placement.ts";
import { FITS } from "../../core/geometry.ts";
import { Failure } from "../../core/problem.ts";
import { fpsOf, type Rate, shownSeconds, toFrames, toSeconds } from "../../core/time.ts";
import { isStill } from "../../media/source.ts";
import { box, duration } from "../../operations/fields.ts";
import { withCanvasFor } from "../canvas.ts";
import { issue, type StoredClip, type StoredTimeline, type Take } from "../stored.ts";
import { rulerFor, showing } from "../takes.ts";
import {
  endOf,
  type Found,
  findClip,
  following,
  type Ripple,
  rearranged,
  withClip,
  withTrack,
} from "../tracks.ts";
import {
  type Command,
  clipId,
  defineCommand,
  type Measure,
  rippleFields,
  signedTime,
  time,
  trackNumber,
  volume,
} from "./command.ts";

const settings = {
  volume: volume.optional(),
  mute: z.boolean().optional(),
  fit: z.enum(FITS).optional(),
  region: box.nullable().optional(),
};

const addClip = defineCommand(
  "add_clip",
  {
    asset_id: z.string().optional(),
    scene_id: z.string().optional(),
    track: trackNumber.default(1),
    start_time: time.optional(),
    duration: duration.optional(),
    source_start: time.optional(),
    source_end: time.optional(),
    audio_track: z.int().min(0).optional(),
    ...settings,
    ...rippleFields,
  },
  async (before, values, supplies) => {
    const { track, start_time, volume = 1, mute, fit, region, ripple, all_tracks } = values;
    const take = await supplies.take(values);
    const [id, timeline] = issue(withCanvasFor(before, await supplies.source(take.asset)), "clip");
    const { rate } = timeline.canvas;
    const time = start_time ?? toSeconds(endOf(timeline.tracks[track - 1]?.clips.at(-1)), rate);
    const start = toFrames(time, rate);
    // Rounding the end, and not the length, keeps together clips whose times meet.
    const asked = values.duration && toFrames(time + values.duration, rate) - start;
    const played = lasting(take, await supplies.measure(take, rate), asked, rate);
    const clip = { id, ...played, start, volume, muted: mute, fit, region: region ?? undefined };
    const room = ripple || all_tracks ? { from: start, by: clip.frames, allTracks: all_tracks } : undefined;
    return rearranged(timeline, track, { added: [clip], ripple: room });
  },
);

const setClip = defineCommand("set_clip", { clip_id: clipId, ...settings }, (timeline, values) => {
  const { clip } = findClip(timeline, values.clip_id);
  const { volume = clip.volume, mute = clip.muted, fit = clip.fit, region = clip.region } = values;
  return withClip(timeline, { ...clip, volume, muted: mute, fit, region: region ?? undefined });
});

const trim = defineCommand(
  "trim",
  {
    clip_id: clipId,
    new_duration: duration.optional(),
    trim_start: signedTime.optional(),
    trim_end: signedTime.optional(),
    ...rippleFields,
  },
  async (timeline, values, supplies) => {
    const { new_duration, trim_start, trim_end } = values;
    if ((new_duration ?? trim_start ?? trim_end) === undefined || (new_duration && trim_end !== undefined))
      throw new Failure(
        "schema_invalid",
        "trim takes trim_start, or one of new_duration and trim_end, or both.",
      );
    const found = findClip(timeline, values.clip_id);
    const { clip } = found;
    const { rate } = timeline.canvas;
    const from = toFrames(trim_start ?? 0, rate);
    const to = new_duration
      ? from + toFrames(new_duration, rate)
      : clip.frames - toFrames(trim_end ?? 0, rate);
    const shown = await showing(clip, { from, to }, rulerFor(supplies, rate));
    const ripple = following(found, shown.frames - clip.frames, values);
    return withClip(timeline, ripple ? { ...shown, start: clip.start } : shown, ripple);
  },
);

const split = defineCommand("split", { clip_id: clipId, time }, async (before, values, supplies) => {
  const { clip, track, next } = findClip(before, values.clip_id);
  const { rate } = before.canvas;
  const at = toFrames(values.time, rate) - clip.start;
  const [first, last] = [clip.transition?.frames ?? 0, clip.frames - (next?.transition?.frames ?? 0)];
  if (at <= first || at >= last) {
    const [start, end] = [first, last].map((frame) => shownSeconds(clip.start + frame, rate));
    const message = `${clip.id} can be split between ${start} and ${end} s on the timeline, not at ${values.time} s.`;
    throw new Failure("time_out_of_range", message, {
      field: "time",
      value: values.time,
      detail: { start, end },
    });
  }
  const [id, timeline] = issue(before, "clip");
  const ruler = rulerFor(supplies, rate);
  const left = await showing(clip, { from: 0, to: at }, ruler);
  const right = await showing(clip, { from: at, to: clip.frames }, ruler);
  const added = [
    { ...left, fadeOut: restOf(clip.fadeOut, right.frames), soundLag: undefined },
    { ...right, id, fadeIn: restOf(clip.fadeIn, left.frames), soundLead: undefined, transition: undefined },
  ];
  return rearranged(timeline, track, { removed: clip.id, added });
});

const move = defineCommand(
  "move",
  { clip_id: clipId, start_time: time.optional(), track: trackNumber.optional() },
  (timeline, { clip_id, start_time, track }) => {
    const found = findClip(timeline, clip_id);
    const start = start_time === undefined ? found.clip.start : toFrames(start_time, timeline.canvas.rate);
    const added = [{ ...found.clip, start, transition: undefined }];
    return rearranged(lifted(timeline, found), track ?? found.track, { added });
  },
);

const remove = defineCommand("delete", { clip_id: clipId, ...rippleFields }, (timeline, values) => {
  const captions = timeline.captions.filter(({ id }) => id !== values.clip_id);
  if (captions.length < timeline.captions.length) return { ...timeline, captions };
  if (values.clip_id === "music" && timeline.music) return { ...timeline, music: undefined };
  const found = findClip(timeline, values.clip_id);
  const { clip, previous, next } = found;
  const freed = Math.min(endOf(clip), next?.start ?? Infinity) - Math.max(clip.start, endOf(previous));
  return lifted(timeline, found, following(found, -freed, values));
});

export const CLIP_COMMANDS: readonly Command[] = [addClip, trim, split, move, remove, setClip];

/** Makes up for the frame that rounding to a source's grid may cost. At the source's end, its last frame is held. */
function lasting(
  take: Take,
  { source, frames }: Measure,
  asked: number | undefined,
  rate: Rate,
): Pick<StoredClip, "take" | "frames"> {
  if (!asked || Math.abs(asked - frames) > Math.ceil(fpsOf(rate) / fpsOf(source.rate)))
    return { take, frames };
  const end = toFrames(take.end, source.rate) + 1;
  const grows = asked > frames && (isStill(source) || end <= source.frames);
  return { take: grows ? { ...take, end: toSeconds(end, source.rate) } : take, frames: asked };
}

/** The timeline without a clip, and without the transition out of it. */
function lifted(timeline: StoredTimeline, { clip, track, next }: Found, ripple?: Ripple): StoredTimeline {
  const plain = (other: StoredClip): StoredClip =>
    other === next ? { ...other, transition: undefined } : other;
  const unjoined = withTrack(timeline, track, (own) => ({ ...own, clips: own.clips.map(plain) }));
  return rearranged(unjoined, track, { removed: clip.id, ripple });
}

/** What is left of a fade for the half of a clip that lies `frames` from its end. */
function restOf(fade: Fade | undefined, frames: number): Fade | undefined {
  const beyond = (fade?.beyond ?? 0) + frames;
  return fade && beyond < fade.frames ? { ...fade, beyond } : undefined;
}
