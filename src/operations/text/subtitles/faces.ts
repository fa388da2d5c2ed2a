import type { Strip } from "../../../compose/strip.ts";
import { type Box, evenSize, within } from "../../../core/geometry.ts";
import { memo } from "../../../core/memo.ts";
import { Failure } from "../../../core/problem.ts";
import { type Task, unwatched } from "../../../core/task.ts";
import { evenParts } from "../../../core/time.ts";
import { filter, restamp } from "../../../media/filter.ts";
import { rawFrames, type Tap } from "../../../media/frames.ts";
import { Graph } from "../../../media/graph.ts";
import { FACE_MODEL, openFaceDetector, SURE_FACE_SCORE } from "../../../models/faces/index.ts";
import type { Detector } from "../../../models/objects/detection.ts";
import type { Key } from "../../../runtime/cache.ts";
import type { Resources } from "../../context.ts";

const VERSION = 1;
/** Enough for any face that is large enough to matter, at a quarter of the usual cost. */
const PICTURE_SIDE = 320;
/** Each frame has decoders of its own, so this bounds the memory of one FFmpeg. */
const FRAMES_PER_BATCH = 6;

/** A plan may subtitle each of many clips, and a download that fails is not tried for each. */
const detectors = new WeakMap<Task, Promise<Detector | undefined>>();

/** The faces on some of a strip's frames, in fractions of the frame. None if the face model cannot be had. */
export async function facesOn(
  strip: Strip,
  frames: readonly number[],
  { runtime, task }: Resources,
): Promise<Map<number, Box[]>> {
  const faces = new Map<number, Box[]>();
  const detect = await memo(detectors, task, () =>
    openFaceDetector(runtime, unwatched(task.signal)).catch(doWithout),
  );
  if (!detect) return faces;
  const { cache, heavy } = runtime;
  const unseen: { frame: number; key: Key }[] = [];
  for (const frame of frames) {
    const { graph, pad } = await tapOf(strip, [frame]);
    const key = ["faces-on-frame", VERSION, FACE_MODEL.sha256, graph.finish(pad).identity];
    const known = cache.get<Box[]>(key);
    if (known) faces.set(frame, known);
    else unseen.push({ frame, key });
  }
  for (const { from, to } of evenParts(
    { from: 0, to: unseen.length },
    Math.ceil(unseen.length / FRAMES_PER_BATCH),
  )) {
    const batch = unseen.slice(from, to);
    const tap = await tapOf(
      strip,
      batch.map(({ frame }) => frame),
    );
    const search = async (folder: string): Promise<void> => {
      for await (const pixels of rawFrames(tap, "yuv420p", { folder, signal: task.signal })) {
        const found = await detect({ size: tap.size, pixels }, unwatched(task.signal));
        const sure = found.filter(({ score }) => score >= SURE_FACE_SCORE);
        const next = batch.shift();
        if (!next) break;
        faces.set(next.frame, sure);
        cache.set(next.key, sure);
      }
    };
    await heavy(task.signal, () => cache.withScratch(search)).catch(doWithout);
  }
  return faces;
}

/** Subtitles are wanted wherever they lie. A file that cannot be read is reported by the render itself. */
function doWithout(error: unknown): undefined {
  if (!(error instanceof Failure)) throw error;
}

async function tapOf(strip: Strip, frames: readonly number[]): Promise<Tap> {
  const graph = new Graph();
  const size = evenSize(within(strip.size, PICTURE_SIDE));
  const pads = [];
  for (const from of frames) pads.push(await strip.picture(graph.alongside(), { from, to: from + 1 }, size));
  return {
    graph,
    size,
    pad: graph.chain(pads, filter("concat", { n: pads.length }), ...restamp(strip.rate)),
  };
}
