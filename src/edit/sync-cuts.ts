import { findBeats } from "../analysis/beats/index.ts";
import { loopedInterval } from "../compose/sound/looped.ts";
import { secondsOf } from "../compose/strip.ts";
import type { Findings } from "../core/findings.ts";
import { clamp, sum } from "../core/numbers.ts";
import { pacer } from "../core/task.ts";
import { eachFrame, framesIn, lengthOf, shownSeconds, toFrames, toSeconds, without } from "../core/time.ts";
import { programmeClocks } from "./attachments/programme-clocks.ts";
import { isUntrimmed, shownInterval } from "./clock.ts";
import type { Composed } from "./composer.ts";
import type { Draft } from "./draft.ts";
import type { Clip } from "./edit.ts";
import { endOf } from "./edit.ts";
import { openSources } from "./footage.ts";
import { trimClip } from "./trim.ts";

/** No clip is shortened below this to reach a beat. */
const SHORTEST_SECONDS = 0.25;
/** A beat further than this from a cut has nothing to do with it. */
const FURTHEST_SECONDS = 1.1;

/**
 * Moves each cut on track 1, or the middle of its transition, onto the nearest beat of the music that the clip
 * before it can reach: by ending earlier, or later if its shot goes on. Cuts stay near where they were put.
 */
export async function syncCuts(draft: Draft, findings: Findings): Promise<void> {
  const { rate } = draft;
  const beats = await beatFrames(draft);
  if (beats.length === 0) {
    const message = "The music has no steady beat, so the cuts stay where they are.";
    return findings.warn("no_beats", message, { location: "music_bed", field: "sync_cuts" });
  }
  const pace = pacer(draft.composer.context.task.signal);
  const reach = toFrames(FURTHEST_SECONDS, rate);
  const clips = draft.takeAll(1);
  let moved = 0;
  for (const [index, clip] of clips.entries()) {
    await pace();
    const next = clips[index + 1];
    const [entry, exit] = [clip.transition?.frames ?? 0, next?.transition?.frames ?? 0];
    const cut = endOf(clip) - Math.floor(exit / 2);
    const composed = await draft.measure(clip.content);
    const shortest = Math.max(Math.min(clip.frames, toFrames(SHORTEST_SECONDS, rate)), exit + 1, entry + 1);
    const longest = clip.frames + toFrames(spareSeconds(clip, composed, draft), rate);
    const isMovable = next !== undefined && !clip.endsOnWord;
    const near = isMovable ? framesIn(beats, { from: cut - reach, to: cut + reach + 1 }) : [];
    const [synced] = near
      .sort((a, b) => Math.abs(a - cut) - Math.abs(b - cut))
      .map((beat) => clip.frames + beat - cut - moved)
      .filter((frames) => frames >= shortest && frames <= longest);
    if (isMovable && synced === undefined && !beats.includes(cut + moved)) {
      const message = "No beat is within reach of this segment's end. Make it longer or shorter.";
      findings.warn("cut_off_beat", message, { location: clip.id });
    }
    const frames = synced ?? clip.frames;
    const resized =
      frames === clip.frames ? clip : await withDuration(clip, composed, frames, draft, findings);
    draft.append({ ...resized, start: clip.start + moved }, 1);
    moved += frames - clip.frames;
  }
}

/** The music's beats as frames of the tracks, which the programme's effects may play at other times. */
async function beatFrames(draft: Draft): Promise<number[]> {
  const { runtime, task, media } = draft.composer.context;
  const clock = (await programmeClocks(draft)).finished;
  const end = clock.fromTracks({ from: 0, to: draft.frames }).at(-1)?.end ?? 0;
  const frames: number[] = [];
  for (const { content, start } of draft.clipsOn("music")) {
    const { sound } = await openSources(content, media);
    if (!sound) continue;
    const { beats } = await findBeats(runtime, sound, task);
    const loop = content.sound?.loop ? await loopedInterval(sound, task.signal) : undefined;
    const period = loop ? loop.end - loop.start : 0;
    const rounds = loop ? Math.ceil((content.start + end) / period) + 1 : 1;
    const times = eachFrame({ from: 0, to: rounds }, (round) =>
      beats.map((beat) => round * period + beat - content.start),
    );
    for (const time of times.flat().filter((time) => time >= 0))
      frames.push(clock.frameAt(toSeconds(start, draft.rate) + time));
  }
  return frames.sort((a, b) => a - b);
}

/** Seconds of its source that one second of a clip plays, counting what its effects cut out. */
function sourcePace({ range, removed, rate, strip }: Composed): number {
  return toSeconds(sum(without(range, removed).map(lengthOf)), rate) / secondsOf(strip);
}

/** How much longer a clip could last without running into another shot. */
function spareSeconds(clip: Clip, composed: Composed, draft: Draft): number {
  const { source, rate, available } = composed;
  if (!source || available === Infinity) return FURTHEST_SECONDS * 4;
  const last = isUntrimmed(clip, composed)
    ? composed.range.to
    : toFrames(shownInterval(clip, composed, draft.rate).end, rate);
  const shots = source.picture ? draft.composer.context.media.shotsOf(source) : [];
  return toSeconds((shots.find(({ to }) => to >= last)?.to ?? available) - last, rate) / sourcePace(composed);
}

/** The clip with another length. If it shows all of its content, its effects are given that length too. */
async function withDuration(
  clip: Clip,
  composed: Composed,
  frames: number,
  draft: Draft,
  findings: Findings,
): Promise<Clip> {
  const { range, rate, available } = composed;
  if (!isUntrimmed(clip, composed)) return trimClip(clip, { from: 0, to: frames }, draft);
  const change = toFrames(toSeconds(frames - clip.frames, draft.rate) * sourcePace(composed), rate);
  const to = clamp(range.to + change, range.from + 1, available);
  const moved = { ...clip.content, end: toSeconds(to, rate) };
  // A window that the new end cuts short is no mistake, so it is clamped without a word.
  const { steps } = await draft.measure(moved);
  const effects = moved.effects.map((effect, index) => {
    const step = steps[index];
    return step?.findings.repairs.length ? { spec: step.spec } : effect;
  });
  const [old, end] = [range.to, to].map((frame) => shownSeconds(frame, rate));
  findings.note({ location: clip.id, field: "end", old, new: end, code: "cut_synced" });
  return { ...clip, content: { ...moved, effects }, frames };
}
