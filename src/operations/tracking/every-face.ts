import { concatenated } from "../../compose/pads.ts";
import { sampled } from "../../compose/resample.ts";
import { type Strip, wholeOf } from "../../compose/strip.ts";
import { evenSize, type Size, sameSize, within } from "../../core/geometry.ts";
import { together } from "../../core/task.ts";
import { eachFrame, type Range, toFrames } from "../../core/time.ts";
import { FACE_MODEL, faceModelFiles, facePictureSize } from "../../models/faces/index.ts";
import { HEAVY_CONCURRENCY } from "../../runtime/concurrency.ts";
import { FAINT_FACE_SCORE } from "./covers.ts";
import { isCut } from "./cuts.ts";
import type { Watched } from "./examine.ts";
import { type Looker, type OwnSearch, watchChunk } from "./watch.ts";

/** Small faces are searched for at up to this size, which is too slow for every frame. */
const DETAIL = { side: 1920, seconds: 0.2 };

/** What two searches find in some chunks: one of every frame, and one of some frames in more detail. */
export async function everyFaceIn(
  strip: Strip,
  chunks: readonly Range[],
  looker: Looker,
): Promise<Watched[][]> {
  const usual = faceSearch(facePictureSize(strip.size), false);
  const detailed = faceSearch(evenSize(within(strip.size, DETAIL.side)), true);
  const searches = chunks.map((chunk) => async (signal: AbortSignal) => {
    const seen = await watchChunk(strip, chunk, usual, looker, signal);
    if (sameSize(usual.size, detailed.size)) return { seen, again: [] };
    const frames = framesForDetail(seen, Math.max(1, toFrames(DETAIL.seconds, strip.rate)));
    const picked = onlyFrames(strip, frames);
    const { looks } = await watchChunk(picked, wholeOf(picked), detailed, looker, signal);
    const placed = looks.map(({ frame, found }) => ({ frame: frames[frame] ?? chunk.from, found }));
    return { seen, again: [{ ...seen, looks: placed }] };
  });
  const results = await together(looker.task.signal, searches);
  return [results.map(({ seen }) => seen), results.flatMap(({ again }) => again)];
}

/** Of each frame of a strip. Chunks that are searched at once have a process each. */
function faceSearch(size: Size, onlyChanges: boolean): OwnSearch {
  const open: OwnSearch["open"] = async (runtime, task) => {
    const model = { ...(await faceModelFiles(runtime, task)), leastScore: FAINT_FACE_SCORE };
    const workers = Array.from({ length: HEAVY_CONCURRENCY }, (_, copy) =>
      runtime.worker<typeof import("./face-search.ts")>(
        "operations/tracking/face-search.js",
        undefined,
        copy,
      ),
    );
    return (work, call) =>
      workers
        .reduce((freest, worker) => (worker.calls < freest.calls ? worker : freest))
        .call("searchChunk", { work, model, onlyChanges }, call);
  };
  const model = `${FACE_MODEL.sha256} from ${FAINT_FACE_SCORE}${onlyChanges ? ", where changed" : ""}`;
  return { model, open, size, interval: 1, stride: 1 };
}

/** One frame in each interval, the chunk's last, and those on both sides of whatever may be a cut. */
function framesForDetail({ from, to, changes }: Watched, interval: number): number[] {
  // The frames after it have no say, so a flash or a shot of one frame is searched too.
  const mayBeCut = (index: number): boolean => isCut(changes.slice(0, index + 1), index);
  return eachFrame({ from, to }, (frame) => frame).filter(
    (frame, index) => index % interval === 0 || frame === to - 1 || mayBeCut(index) || mayBeCut(index + 1),
  );
}

/** A strip whose picture is just these frames of another, so that FFmpeg hands over no others. */
function onlyFrames(strip: Strip, frames: readonly number[]): Strip {
  const picture: Strip["picture"] = async (graph, { from, to }, size) => {
    const shown = frames.slice(from, to).map((frame) => ({ frame }));
    return concatenated(graph, await sampled(graph, strip, shown, { ...strip, size }), strip.rate);
  };
  return { ...strip, frames: frames.length, picture };
}
