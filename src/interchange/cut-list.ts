import type { Passage, Strip } from "../compose/strip.ts";
import { groupBy, memo } from "../core/memo.ts";
import { clamp, roundTo } from "../core/numbers.ts";
import { eachFrame, fpsOf, toFrames, toSeconds } from "../core/time.ts";
import { inputEnd, positionIn } from "../core/time-map.ts";
import { isStill, type Source } from "../media/source.ts";
import type { OperationSpec } from "../operations/definition.ts";
import { type Clip, type Music, type Timeline, timelineFrames } from "../timeline/timeline.ts";
import { type Cut, type CutList, type Kind, type Reel, reelOf, stepOf } from "./cut.ts";
import { changesTime, type Edit, recompose } from "./edit.ts";
import { gapless, lanesOf } from "./lanes.ts";

const EPSILON = 1e-6;
/** Keeps the place in a list of an operation that has no bearing on what plays when. */
const UNCHANGED: OperationSpec = { op: "volume_adjust" };

/** Reads what plays when from the time maps that a render plays, so that the two cannot differ. */
export async function cutListOf(edit: Edit): Promise<CutList> {
  const { name, strip } = edit;
  const { size, rate, frames } = strip;
  const timeline = traceable(edit.timeline);
  const traced = await recompose(edit, timeline);
  const reels = new Map<string, Reel>();
  const reelFor = (source: Source): Reel => memo(reels, source.path, () => reelOf(source, strip));
  const cutsIn = (passages: readonly Passage[]): ((clip: Clip) => Cut[]) => {
    const bySource = groupBy(passages, ({ source }) => source);
    return (clip) =>
      joined(bySource.get(clip.material.source) ?? []).flatMap((passage) =>
        cutOf(passage, clip, reelFor(passage.source), strip),
      );
  };
  const seen = cutsIn(traced.seen());
  const heard = cutsIn(traced.heard().filter(({ muted, speed }) => !muted && speed > 0));
  const tracks = timeline.tracks.map(({ clips }) =>
    gapless(
      clips.map((clip) => ({ clip, video: seen(clip), audio: heard(clip) })),
      timelineFrames(timeline),
      frames,
    ),
  );
  const lanes = (kind: Kind): Cut[][] => tracks.flatMap((track) => lanesOf(track, kind));
  const { music } = edit.timeline;
  return {
    name,
    size,
    rate,
    frames,
    video: lanes("video"),
    audio: [...lanes("audio"), ...(music ? [musicCuts(music, reelFor(music.source), strip)] : [])],
  };
}

/** The same timing, with a source object for each clip alone, by which its passages can be told. */
function traceable(timeline: Timeline): Timeline {
  const timing = (specs: readonly OperationSpec[]): OperationSpec[] =>
    specs.map((spec) => (changesTime(spec) || spec.op === UNCHANGED.op ? spec : UNCHANGED));
  const traced = (clip: Clip): Clip => {
    const { source, operations } = clip.material;
    return { ...clip, material: { ...clip.material, source: { ...source }, operations: timing(operations) } };
  };
  return {
    ...timeline,
    tracks: timeline.tracks.map((track) => ({ ...track, clips: track.clips.map(traced) })),
    programme: timing(timeline.programme),
    music: undefined,
  };
}

/** Makes one passage of neighbours that play on without a jump. */
function joined(passages: readonly Passage[]): Passage[] {
  const isSame = (a: number, b: number): boolean => Math.abs(a - b) < EPSILON;
  const runs: Passage[] = [];
  for (const next of passages.toSorted((a, b) => a.from - b.from)) {
    const last = runs.at(-1);
    const playsOn =
      last && isSame(last.to, next.from) && isSame(last.speed, next.speed) && isSame(inputEnd(last), next.at);
    if (playsOn) runs[runs.length - 1] = { ...last, to: next.to };
    else runs.push(next);
  }
  return runs;
}

/** A passage in whole frames. One that is too short to be seen gives no cut. */
function cutOf(passage: Passage, clip: Clip, reel: Reel, { rate, frames }: Strip): Cut[] {
  const whole = (position: number): number => clamp(Math.round(position + EPSILON), 0, frames);
  // The sound of a J or L cut may be asked to reach beyond its file.
  const reaching = (seconds: number): number => passage.from + (seconds - passage.at) / passage.speed;
  const [first, last] = passage.speed > 0 ? [reaching(0), reaching(reel.source.duration)] : [0, frames];
  const [from, to] = [whole(Math.max(passage.from, first)), whole(Math.min(passage.to, last))];
  if (from >= to) return [];
  const still = isStill(reel.source);
  const speed = still ? 1 : roundTo(passage.speed * fpsOf(rate), 9);
  const step = stepOf(reel, speed, rate);
  const position = Math.max(positionIn(passage, from), passage.at) * fpsOf(reel.rate);
  // A render samples a little late too.
  const shown = Math.floor(position + Math.min(step, 1) / 2 + (step > 0 ? -EPSILON : EPSILON));
  const at = still ? from : clamp(shown, 0, reel.frames - 1);
  return [{ from, to, reel, at, speed, step, volume: clip.volume, dissolve: 0, clip }];
}

function musicCuts({ source, gain, loop }: Music, reel: Reel, { rate, frames }: Strip): Cut[] {
  const rounds = loop ? Math.ceil(toSeconds(frames, rate) / source.duration) : 1;
  const startOf = (round: number): number => Math.min(toFrames(round * source.duration, rate), frames);
  const played = { reel, at: 0, speed: 1, step: stepOf(reel, 1, rate), volume: gain, dissolve: 0 };
  return eachFrame({ from: 0, to: rounds }, (round) => {
    const from = startOf(round);
    return { ...played, from, to: Math.min(startOf(round + 1), from + toFrames(source.duration, rate)) };
  }).filter(({ from, to }) => from < to);
}
