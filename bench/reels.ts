// Splices real shots into a reel whose transitions, flashes and pans are at known frames.
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { covering, nearestEven, type Size } from "../src/core/geometry.ts";
import { clamp } from "../src/core/numbers.ts";
import { eachFrame, lengthOf } from "../src/core/time.ts";
import { filter, scaleTo, table } from "../src/media/filter.ts";
import { frameBytes, rawFrames } from "../src/media/frames.ts";
import { Graph } from "../src/media/graph.ts";
import { readBlocks, start } from "../src/media/run.ts";
import { pictureOf } from "../src/media/source.ts";
import type { Runtime } from "../src/runtime/runtime.ts";
import type { Clip } from "./reel-clips.ts";
import type { Truth } from "./shots-truth.ts";

export interface Reel {
  clips: readonly Clip[];
  size: Size;
  /** The files to write, each with its number of frames from one keyframe to the next. */
  outputs: { path: string; gop: number }[];
}

const FPS = 30;
/** A pan crosses a picture that is this many frames wide. */
const PAN_ZOOM = 2.5;
const signal = new AbortController().signal;

/** Writes a reel and returns its truth. */
export async function makeReel(runtime: Runtime, reel: Reel): Promise<Truth> {
  const { clips, size } = reel;
  // Like a camera's, the encoder puts no keyframe on a cut, which would give the cut away.
  const x264 = "-c:v libx264 -preset veryfast -crf 20 -sc_threshold 0 -colorspace bt709 -g".split(" ");
  const outputs = reel.outputs.flatMap(({ path, gop }) => [...x264, String(gop), `file:${path}`]);
  const encoder = await start("ffmpeg", ["-y", ...rawInput(size, "pipe:0"), ...outputs], { signal });
  const truth: Truth = { cuts: [], blends: [], unclear: [] };
  let written = 0;
  let tail: Buffer[] = [];
  for (const [index, clip] of clips.entries()) {
    if (clip.join !== "cut") truth.blends.push({ from: written, to: written + clip.joinFrames });
    else if (index > 0) truth.cuts.push(written);
    const frames = await framesOf(runtime, clip, size);
    frames.splice(0, tail.length, ...(await transition(runtime, clip, tail, frames, size)));
    tail = frames.splice(frames.length - (clips[index + 1]?.joinFrames ?? 0));
    for (const frame of frames) {
      if (!encoder.stdin.write(frame)) await once(encoder.stdin, "drain");
      written++;
    }
  }
  encoder.stdin.end();
  await encoder.done;
  return truth;
}

async function framesOf({ cache }: Runtime, clip: Clip, size: Size): Promise<Buffer[]> {
  const [length, white] = [lengthOf(clip.range), flatFrame(size, 235)];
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

/** The frames in which one clip's last ones turn into the next clip's first. */
async function transition(
  { cache }: Runtime,
  { join }: Clip,
  outgoing: readonly Buffer[],
  incoming: readonly Buffer[],
  size: Size,
): Promise<Buffer[]> {
  if (typeof join === "string") {
    const black = flatFrame(size, 16);
    return outgoing.map((old, position) => {
      const [frame = old, share] = [incoming[position], (position + 1) / (outgoing.length + 1)];
      return join === "fade"
        ? mix(black, share < 0.5 ? old : frame, Math.abs(2 * share - 1))
        : mix(old, frame, share);
    });
  }
  return cache.withScratch(async (cwd) => {
    await writeFile(resolve(cwd, "old"), outgoing);
    await writeFile(resolve(cwd, "new"), incoming.slice(0, outgoing.length));
    const graph = `xfade=${join.wipe}:duration=${outgoing.length / FPS}:offset=0,format=yuv420p`;
    const args = [
      ...rawInput(size, "old"),
      ...rawInput(size, "new"),
      "-filter_complex",
      graph,
      "-f",
      "rawvideo",
    ];
    const frames: Buffer[] = [];
    for await (const frame of readBlocks(args, frameBytes(size, "yuv420p"), { signal, cwd }))
      frames.push(frame);
    return frames;
  });
}

function rawInput({ width, height }: Size, name: string): string[] {
  return `-f rawvideo -pix_fmt yuv420p -s ${width}x${height} -r ${FPS} -i ${name}`.split(" ");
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
