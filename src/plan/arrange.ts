import { clipRange } from "../compose/placement.ts";
import type { Findings } from "../core/findings.ts";
import { sameSize, sizeText } from "../core/geometry.ts";
import { LIMITS } from "../core/limits.ts";
import { Failure } from "../core/problem.ts";
import { inOrder } from "../core/task.ts";
import { shownSeconds, toFrames } from "../core/time.ts";
import { withSettings } from "../edit/clip-settings.ts";
import type { Draft } from "../edit/draft.ts";
import { type Clip, endOf } from "../edit/edit.ts";
import { placeOfWord } from "../edit/words.ts";
import type { Overlay, Segment } from "./schema.ts";
import type { Chosen } from "./select.ts";

/** Lays segments end to end on track 1, overlapped by the transitions that they ask for. */
export async function arrangeSegments(
  segments: readonly (Chosen<Segment> | undefined)[],
  draft: Draft,
  findings: Findings,
): Promise<void> {
  const { canvas, rate } = draft;
  const fitted: { id: string; size: string }[] = [];
  let end = 0;
  await inOrder(segments, draft.composer.context.task, async (segment, index) => {
    if (!segment) return;
    const { id, part, content, endsOnWord } = segment;
    const { strip, frames } = await draft.composer.compose(content, canvas);
    if (!sameSize(strip.size, canvas.size)) fitted.push({ id, size: sizeText(strip.size) });
    const { type = "", duration = 0, audio = true } = (segments[index - 1] && part.transition_in) || {};
    const transition =
      toFrames(duration, rate) > 0 ? { type, frames: toFrames(duration, rate), audio } : undefined;
    const clip = {
      id,
      content,
      start: end - (transition?.frames ?? 0),
      frames: part.frames ?? frames,
      transition,
      endsOnWord,
    };
    end = endOf(clip);
    draft.append(await settled(clip, part, draft, findings), 1);
  });
  if (!fitted[0]) return;
  findings.note({
    location: fitted.length === 1 ? fitted[0].id : "segments",
    field: "dimensions",
    old: [...new Set(fitted.map(({ size }) => size))].join(", "),
    new: sizeText(canvas.size),
    code: "concat_mismatch",
  });
}

/** Shortens each transition that is not shorter than both of its segments, and moves the later ones to match. */
export function fitTransitions(
  segments: readonly (Chosen<Segment> | undefined)[],
  draft: Draft,
  findings: Findings,
): void {
  const { rate } = draft;
  const [first] = segments;
  if (first?.part.transition_in) {
    const message =
      "The first segment has nothing to make a transition from. Drop transition_in, or use a fade operation.";
    findings.refuse("transition_too_long", message, { location: first.id, field: "transition_in" });
  }
  const laid = new Map(draft.takeAll(1).map((clip) => [clip.id, clip]));
  let previous: Clip | undefined;
  for (const { id, part } of segments.filter((segment) => segment !== undefined)) {
    const clip = laid.get(id);
    if (!clip) continue;
    const shorter = Math.min(clip.frames, previous?.frames ?? 0);
    const frames = Math.max(0, Math.min(clip.transition?.frames ?? 0, shorter - 1));
    if (clip.transition && frames < clip.transition.frames) {
      const [old, limit] = [part.transition_in?.duration, shownSeconds(shorter, rate)];
      const message = `The transition (${old} s) must be shorter than both of its segments, and one lasts ${limit} s. Shorten it.`;
      const change = {
        location: id,
        field: "transition_in.duration",
        old,
        new: shownSeconds(frames, rate),
        limit,
      };
      findings.repair("transition_too_long", message, change);
    }
    const transition = frames > 0 && clip.transition ? { ...clip.transition, frames } : undefined;
    previous = { ...clip, start: endOf(previous) - frames, transition };
    draft.append(previous, 1);
  }
}

/** Puts each overlay on the lowest track that is above every earlier overlay that it meets. */
export async function arrangeOverlays(
  overlays: readonly Chosen<Overlay>[],
  draft: Draft,
  findings: Findings,
): Promise<void> {
  const programmeFrames = draft.frames;
  await inOrder(overlays, draft.composer.context.task, (overlay) =>
    findings.attempt({ location: overlay.id }, async () => {
      const clip = await overlayClip(overlay, programmeFrames, draft, findings);
      const met = draft.trackNumbers.findLast((track) => draft.clipsIn(track, clipRange(clip)).length > 0);
      const track = (met ?? 1) + 1;
      if (track <= LIMITS.tracks) return draft.put(clip, track);
      const message = `Over ${LIMITS.tracks - 1} overlays lie on one another. Let some end before the next begins.`;
      throw new Failure("limit_exceeded", message, {
        field: "at",
        value: overlay.part.at,
        limit: LIMITS.tracks - 1,
      });
    }),
  );
}

async function overlayClip(
  { id, part, content }: Chosen<Overlay>,
  programmeFrames: number,
  draft: Draft,
  findings: Findings,
): Promise<Clip> {
  const { at, at_word } = part;
  if ((at === undefined) === (at_word === undefined))
    throw new Failure("schema_invalid", "An overlay needs one of at and at_word.", { field: "at" });
  const word = at_word && (await placeOfWord(at_word, draft, id, findings));
  const start = word?.frame ?? toFrames(at ?? 0, draft.rate);
  const { strip, frames: whole } = await draft.composer.compose(content, draft.canvas);
  const frames = Math.min(whole, programmeFrames - start);
  const limit = shownSeconds(programmeFrames, draft.rate);
  const facts = { location: id, field: "at", value: at ?? null, limit };
  if (frames < 1) {
    const message = `at (${at}) is past the programme's end, ${limit} s. Put it earlier.`;
    throw new Failure("op_timestamp_out_of_range", message, facts);
  }
  if (frames < whole - 1)
    findings.warn(
      "overlay_cut_short",
      `The overlay is cut off where the programme ends, at ${limit} s.`,
      facts,
    );
  // B-roll is silent unless its sound is asked for.
  const volume = content.picture && !part.role ? 0 : 1;
  const fit = strip.transparent ? "contain" : "cover";
  return settled({ id, content, start, frames, fit, volume, attachedTo: word?.track }, part, draft, findings);
}

/** A clip with its part's settings, or as it is once their fault is recorded. */
async function settled(clip: Clip, part: Segment | Overlay, draft: Draft, findings: Findings): Promise<Clip> {
  return (await findings.attempt({ location: clip.id }, () => withSettings(clip, part, draft))) ?? clip;
}
