// Chooses the shots of each kind of reel, and how each follows the one before.
import { basename } from "node:path";
import { cutAt, lengthOf, overlap, type Range } from "../src/core/time.ts";
import { pictureOf, type Source } from "../src/media/source.ts";
import { labelsOf } from "./shots-truth.ts";

interface Take {
  source: Source;
  range: Range;
}

export interface Clip extends Take {
  /** How it follows the clip before, and over how many frames. A wipe is named as FFmpeg's `xfade` names it. */
  join: "cut" | "dissolve" | "fade" | { wipe: string };
  joinFrames: number;
  trap: "flash" | "pan" | "none";
  trapFrames: number;
}

/** A whole number, from `low` to `high`. */
type Between = (low: number, high: number) => number;

const SHORTEST_TAKE = 45;
const PLAIN_TAKE = 90;
const NARROWEST_SOURCE = 600;
const PLAIN = { join: "cut", joinFrames: 0, trap: "none", trapFrames: 1 } as const;
const WIPES =
  "wipeleft wipedown wipetl smoothright diagbr circleopen vertopen radial slideleft slideup".split(" ");
/** The files in which somebody stays before a still camera. */
const TALKING_HEADS = [
  "face-moving-closeup.mp4",
  "presenter-offcentre-720p.ts",
  "talking-head-vertical-hevc.mp4",
];

/** Cuts between shots of 3 to 5 s, from each file alike. */
export function plainClips(videos: readonly Source[], seed: number, count: number): Clip[] {
  return splice(longTakes(videos), seeded(seed), count, PLAIN_TAKE, (between) => ({
    trapFrames: between(8, 14),
  }));
}

/** Shorter shots, with dissolves, fades, flashes and whip pans. */
export function hardClips(videos: readonly Source[], seed: number, count: number): Clip[] {
  return splice(videos.flatMap(takesOf), seeded(seed), count, SHORTEST_TAKE, (between, room) => {
    const join = (room ? (["dissolve", "dissolve", "fade"] as const)[between(0, 7)] : undefined) ?? "cut";
    const trap = (["flash", "pan"] as const)[between(0, 5)] ?? "none";
    const joinFrames = join === "cut" ? 0 : between(8, room);
    return { join, joinFrames, trap, trapFrames: trap === "flash" ? between(1, 4) : between(8, 14) };
  });
}

export function wipedClips(videos: readonly Source[], seed: number, count: number): Clip[] {
  return splice(longTakes(videos), seeded(seed), count, PLAIN_TAKE, (between, room) =>
    room ? { join: { wipe: WIPES[between(0, WIPES.length - 1)] ?? "" }, joinFrames: between(10, 30) } : {},
  );
}

/** Each speaker in turn, with 0.5 to 2 s left out every 1.5 to 3 s. None if the footage lacks them. */
export function jumpCutClips(videos: readonly Source[], seed: number, count: number): Clip[] {
  const takes = videos.filter(({ path }) => TALKING_HEADS.includes(basename(path))).flatMap(takesOf);
  if (takes.length < 2) return [];
  const between = seeded(seed);
  const clips: Clip[] = [];
  while (clips.length < count) {
    for (const { source, range } of takes) {
      for (let from = range.from + between(0, 30); from + SHORTEST_TAKE <= range.to; ) {
        const to = Math.min(range.to, from + between(SHORTEST_TAKE, PLAIN_TAKE));
        clips.push({ source, range: { from, to }, ...PLAIN });
        from = to + between(15, 60);
      }
    }
  }
  return clips.slice(0, count);
}

/** Parts of takes at random. `dress` is told how many frames there is room for in a transition: 0 at the start. */
function splice(
  takes: readonly Take[],
  between: Between,
  count: number,
  shortest: number,
  dress: (between: Between, room: number) => Partial<Clip>,
): Clip[] {
  const clips: Clip[] = [];
  while (clips.length < count) {
    const take = takes[between(0, takes.length - 1)];
    if (!take || takes.length < 2) throw new Error(`A reel needs two shots of ${shortest} frames or more.`);
    const last = clips.at(-1);
    if (last?.source === take.source && overlap(last.range, take.range)) continue;
    const frames = Math.min(between(shortest, 150), lengthOf(take.range));
    const from = between(take.range.from, take.range.to - frames);
    const room = Math.floor(Math.min(frames, last ? lengthOf(last.range) : 0) / 3);
    clips.push({
      source: take.source,
      range: { from, to: from + frames },
      ...PLAIN,
      ...dress(between, room),
    });
  }
  return clips;
}

/** One from each file that has any. */
function longTakes(videos: readonly Source[]): Take[] {
  return videos.flatMap(
    (video) => takesOf(video).findLast(({ range }) => lengthOf(range) >= PLAIN_TAKE) ?? [],
  );
}

function takesOf(source: Source): Take[] {
  const { size, lastFrame } = pictureOf(source);
  const { cuts, blends, unclear } = labelsOf(source.path);
  const unusable = [...blends, ...unclear];
  return cutAt({ from: 0, to: lastFrame }, [...cuts, ...unusable.flatMap(({ from, to }) => [from, to])])
    .filter((range) => size.width >= NARROWEST_SOURCE && lengthOf(range) >= SHORTEST_TAKE)
    .filter((range) => !unusable.some((other) => overlap(other, range)))
    .map((range) => ({ source, range }));
}

function seeded(seed: number): Between {
  let state = Math.imul(seed, 0x9e3779b1);
  return (low, high) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return low + Math.floor((state / 2 ** 32) * (high - low + 1));
  };
}
