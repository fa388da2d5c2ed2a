import { gridFit } from "../compose/place.ts";
import type { Transition } from "../compose/placement.ts";
import { clipRange } from "../compose/placement.ts";
import type { Findings } from "../core/findings.ts";
import { type Fit, sameSize, sizeText } from "../core/geometry.ts";
import { LIMITS } from "../core/limits.ts";
import { overlap, type Rate, shownSeconds, toFrames } from "../core/time.ts";
import type { Clip, Timeline, Track } from "../timeline/timeline.ts";
import { originOf } from "../timeline/timeline.ts";
import type { Played } from "./canvas.ts";
import type { Overlay, Segment } from "./schema.ts";

/** A part of a plan with the material that it names. */
export interface Resolved<Part> extends Played {
  part: Part;
  /** Its length on the canvas, if a beat has fixed it. */
  frames?: number;
}

/** Lays segments end to end. One that did not resolve is undefined, and is passed over. */
export function arrangeSegments(
  segments: readonly (Resolved<Segment> | undefined)[],
  canvas: Timeline["canvas"],
  fit: Fit,
  findings: Findings,
): Clip[] {
  const clips: Clip[] = [];
  segments.forEach((segment, index) => {
    if (!segment) return;
    const { material, strip, part } = segment;
    const location = material.id;
    const frames = segment.frames ?? gridFit(originOf(material), strip, canvas.rate).frames;
    const previous = clips.at(-1);
    if (part.transition_in && index === 0) {
      const message =
        "The first segment has nothing to make a transition from. Drop transition_in, or use a fade operation.";
      findings.refuse("transition_too_long", message, { location, field: "transition_in" });
    }
    const shorter = Math.min(frames, previous?.frames ?? 0);
    const transition =
      segments[index - 1] && fitTransition(part.transition_in, shorter, canvas.rate, location, findings);
    if (!sameSize(strip.size, canvas.size)) {
      findings.note({
        location,
        field: "dimensions",
        old: sizeText(strip.size),
        new: sizeText(canvas.size),
        code: "concat_mismatch",
      });
    }
    const start = (previous ? clipRange(previous).to : 0) - (transition?.frames ?? 0);
    clips.push({ material, start, frames, fit, transition, volume: 1 });
  });
  return clips;
}

function fitTransition(
  asked: Segment["transition_in"],
  shorter: number,
  rate: Rate,
  location: string,
  findings: Findings,
): Transition | undefined {
  if (!asked) return undefined;
  const frames = Math.min(toFrames(asked.duration, rate), shorter - 1);
  if (frames < toFrames(asked.duration, rate)) {
    const limit = shownSeconds(shorter, rate);
    const message = `The transition (${asked.duration} s) must be shorter than both of its segments, and one lasts ${limit} s. Shorten it.`;
    const change = {
      location,
      field: "transition_in.duration",
      old: asked.duration,
      new: shownSeconds(frames, rate),
      limit,
    };
    findings.repair("transition_too_long", message, change);
  }
  return frames > 0 ? { type: asked.type, frames, audio: asked.audio } : undefined;
}

/** Puts each overlay on the lowest track that is above every earlier overlay that it meets. */
export function arrangeOverlays(
  overlays: readonly Resolved<Overlay>[],
  rate: Rate,
  programmeFrames: number,
  findings: Findings,
): Track[] {
  const tracks: Clip[][] = [];
  const limit = shownSeconds(programmeFrames, rate);
  for (const { material, strip, part } of overlays) {
    const place = { location: material.id, field: "at", value: part.at, limit };
    const start = toFrames(part.at, rate);
    const whole = gridFit(originOf(material), strip, rate).frames;
    const frames = Math.min(whole, programmeFrames - start);
    if (frames < 1) {
      findings.refuse(
        "op_timestamp_out_of_range",
        `at (${part.at}) is past the programme's end, ${limit} s. Put it earlier.`,
        place,
      );
      continue;
    }
    if (frames < whole - 1)
      findings.warn(
        "overlay_cut_short",
        `The overlay is cut off where the programme ends, at ${limit} s.`,
        place,
      );
    const fit = part.fit ?? (strip.transparent ? "contain" : "cover");
    const clip: Clip = { material, start, frames, fit, region: part.region, volume: part.volume };
    const level =
      tracks.findLastIndex((clips) => clips.some((other) => overlap(clipRange(other), clipRange(clip)))) + 1;
    if (level + 1 >= LIMITS.tracks) {
      const message = `Over ${LIMITS.tracks - 1} overlays lie on one another. Let some end before the next begins.`;
      findings.refuse("limit_exceeded", message, { ...place, limit: LIMITS.tracks - 1 });
      break;
    }
    tracks[level] ??= [];
    tracks[level].push(clip);
  }
  return tracks.map((clips) => ({ clips: clips.sort((a, b) => a.start - b.start) }));
}
