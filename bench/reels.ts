// Splices real shots into a reel whose cuts, fades, dissolves, flashes and pans are at known frames.
import { once } from "node:events";
import { covering, nearestEven, type Size } from "../src/core/geometry.ts";
import { clamp } from "../src/core/numbers.ts";
import { cutAt, eachFrame, lengthOf, overlap, type Range } from "../src/core/time.ts";
import { filter, scaleTo, table } from "../src/media/filter.ts";
import { rawFrames } from "../src/media/frames.ts";
import { Graph } from "../src/media/graph.ts";
import { start } from "../src/media/run.ts";
import { pictureOf, type Source } from "../src/media/source.ts";
import type { Runtime } from "../src/runtime/runtime.ts";
import { labelsOf, type Truth } from "./shots-truth.ts";

export interface Reel {
  seed: number;
  shots: number;
  /** Hard cuts between shots of 3 to 5 s, from each file alike. Otherwise shots are shorter, with blends, flashes and pans. */
  plain?: boolean;
  size: Size;
  /** The files to write, each with its number of frames from one keyframe to the next. */
  outputs: { path: string; gop: number }[];
}

interface Take {
  source: Source;
  range: Range;
}

interface Clip extends Take {
  /** How it follows the clip before, and over how many frames. */
  join: "cut" | "dissolve" | "fade";
  joinFrames: number;
  trap: "flash" | "pan" | "none";
  trapFrames: number;
}

const FPS = 30;
const SHORTEST_TAKE = 45;
const PLAIN_TAKE = 90;
const NARROWEST_SOURCE = 600;
/** A pan crosses a picture that is this many frames wide. */
const PAN_ZOOM = 2.5;
const signal = new AbortController().signal;

/** Writes a reel and returns its truth. */
export async function makeReel(runtime: Runtime, videos: readonly Source[], reel: Reel): Promise<Truth> {
  const { width, height } = reel.size;
  const input = `-y -f rawvideo -pix_fmt yuv420p -s ${width}x${height} -r ${FPS} -i pipe:0`.split(" ");
  // Like a camera's, the encoder puts no keyframe on a cut, which would give the cut away.
  const x264 = "-c:v libx264 -preset veryfast -crf 20 -sc_threshold 0 -colorspace bt709 -g".split(" ");
  const outputs = reel.outputs.flatMap(({ path, gop }) => [...x264, String(gop), `file:${path}`]);
  const encoder = await start("ffmpeg", [...input, ...outputs], { signal });
  const truth: Truth = { cuts: [], blends: [], unclear: [] };
  const clips = chooseClips(videos.flatMap(takesOf), reel);
  const [black, white] = [flatFrame(reel.size, 16), flatFrame(reel.size, 235)];
  let written = 0;
  let tail: Buffer[] = [];
  for (const [index, clip] of clips.entries()) {
    if (clip.join !== "cut") truth.blends.push({ from: written, to: written + clip.joinFrames });
    else if (index > 0) truth.cuts.push(written);
    const frames = await framesOf(runtime, clip, reel.size, white);
    const outgoing = tail;
    tail = frames.splice(frames.length - (clips[index + 1]?.joinFrames ?? 0));
    for (const [position, frame] of frames.entries()) {
      const old = outgoing[position];
      const share = (position + 1) / (clip.joinFrames + 1);
      const faded = (from: Buffer): Buffer => mix(black, share < 0.5 ? from : frame, Math.abs(2 * share - 1));
      const joined = !old ? frame : clip.join === "fade" ? faded(old) : mix(old, frame, share);
      if (!encoder.stdin.write(joined)) await once(encoder.stdin, "drain");
      written++;
    }
  }
  encoder.stdin.end();
  await encoder.done;
  return truth;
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

function chooseClips(all: readonly Take[], { seed, shots, plain }: Reel): Clip[] {
  const takes = plain
    ? [
        ...new Map(
          all.filter(({ range }) => lengthOf(range) >= PLAIN_TAKE).map((take) => [take.source, take]),
        ).values(),
      ]
    : all;
  let state = Math.imul(seed, 0x9e3779b1);
  const between = (low: number, high: number): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return low + Math.floor((state / 2 ** 32) * (high - low + 1));
  };
  const clips: Clip[] = [];
  while (clips.length < shots) {
    const take = takes[between(0, takes.length - 1)];
    if (!take || takes.length < 2) throw new Error("A reel needs at least two shots of 45 frames or more.");
    const last = clips.at(-1);
    if (last?.source === take.source && overlap(last.range, take.range)) continue;
    const frames = Math.min(between(plain ? PLAIN_TAKE : SHORTEST_TAKE, 150), lengthOf(take.range));
    const from = between(take.range.from, take.range.to - frames);
    const join =
      (last && !plain ? (["dissolve", "dissolve", "fade"] as const)[between(0, 7)] : undefined) ?? "cut";
    const room = Math.floor(Math.min(frames, last ? lengthOf(last.range) : 0) / 3);
    const trap = (plain ? undefined : (["flash", "pan"] as const)[between(0, 5)]) ?? "none";
    clips.push({
      source: take.source,
      range: { from, to: from + frames },
      join,
      joinFrames: join === "cut" ? 0 : between(8, room),
      trap,
      trapFrames: trap === "flash" ? between(1, 4) : between(8, 14),
    });
  }
  return clips;
}

async function framesOf({ cache }: Runtime, clip: Clip, size: Size, white: Buffer): Promise<Buffer[]> {
  const length = lengthOf(clip.range);
  const trapAt = Math.floor((length - clip.trapFrames) / 2);
  const progress = (frame: number): number => (frame - trapAt) / clip.trapFrames;
  const whole = covering(pictureOf(clip.source).size, size);
  const zoom = clip.trap === "pan" ? PAN_ZOOM : 1;
  const view = { w: nearestEven(size.width / zoom) - 2, h: nearestEven(size.height / zoom) - 2 };
  const lefts = eachFrame({ from: 0, to: length }, (frame) =>
    Math.round((whole.width - view.w) * (zoom > 1 ? clamp(progress(frame), 0, 1) : 0.5)),
  );
  const graph = new Graph();
  const read = graph.read(clip.source, clip.range, { size: whole });
  const pad = graph.chain(read, filter("crop", { ...view, x: table(lefts, "n") }), ...scaleTo(size));
  return cache.withScratch(async (folder) => {
    const frames: Buffer[] = [];
    for await (const frame of rawFrames({ graph, pad, size }, "yuv420p", { folder, signal })) {
      const age = progress(frames.length);
      frames.push(clip.trap === "flash" && age >= 0 && age < 1 ? mix(frame, white, 0.95 - 0.7 * age) : frame);
    }
    return frames;
  });
}

function flatFrame({ width, height }: Size, luma: number): Buffer {
  return Buffer.alloc(width * height * 1.5, 128).fill(luma, 0, width * height);
}

function mix(from: Buffer, to: Buffer, share: number): Buffer {
  const mixed = Buffer.allocUnsafe(from.length);
  for (let at = 0; at < mixed.length; at++)
    mixed[at] = (from[at] ?? 0) * (1 - share) + (to[at] ?? 0) * share + 0.5;
  return mixed;
}
