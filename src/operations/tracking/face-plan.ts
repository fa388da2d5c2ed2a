import { type Strip, wholeOf } from "../../compose/strip.ts";
import { overlap, type Range } from "../../core/time.ts";
import { FACE_MODEL, facePictureSize, openFaceDetector } from "../../models/faces/index.ts";
import type { Resources } from "../context.ts";
import { shotsIn } from "./cuts.ts";
import { type FramedTake, type Framing, frameShots, handOver, partOf } from "./framing.ts";
import { type Casting, takesIn } from "./subject.ts";
import { cellsAround, chunkFrames, type Search, watch } from "./watch.ts";

export interface Direction {
  casting: Casting;
  framing: Framing;
  interval: number;
}

/**
 * The camera is planned for fixed reels of this many chunks, each with one more on either side in view.
 * So its position on a frame does not depend on the range asked for, nor on footage far from that frame.
 */
const CHUNKS_PER_REEL = 5;

/** The takes that tile `range`, with the camera's position on each of their frames. */
export async function planCamera(
  strip: Strip,
  range: Range,
  direction: Direction,
  resources: Resources,
): Promise<FramedTake[]> {
  const reelFrames = CHUNKS_PER_REEL * chunkFrames(strip);
  const plan = (reel: Range): Promise<FramedTake[]> => planAround(strip, reel, direction, resources);
  const takes: FramedTake[] = [];
  for (const reel of cellsAround(range, wholeOf(strip), reelFrames)) {
    for (const take of (await plan(reel)).filter((each) => overlap(each, reel) && overlap(each, range))) {
      const earlier =
        take.from < reel.from ? await plan({ from: reel.from - reelFrames, to: reel.from }) : [];
      const before = earlier.find(({ to }) => to > reel.from);
      takes.push(
        partOf(partOf(before ? handOver(before, take, reel.from, direction.framing) : take, reel), range),
      );
    }
  }
  return takes;
}

async function planAround(
  strip: Strip,
  reel: Range,
  { casting, framing, interval }: Direction,
  resources: Resources,
): Promise<FramedTake[]> {
  const length = chunkFrames(strip);
  const inView = { from: Math.max(0, reel.from - length), to: Math.min(reel.to + length, strip.frames) };
  const size = facePictureSize(strip.size);
  const search: Search = { model: FACE_MODEL.sha256, open: openFaceDetector, size, interval };
  const chunks = await watch(strip, cellsAround(inView, wholeOf(strip), length), search, resources);
  const looks = chunks.flatMap((chunk) => chunk.looks);
  const shots = shotsIn(
    inView,
    chunks.flatMap((chunk) => chunk.changes),
  );
  return frameShots(
    shots.map((shot) => takesIn(shot, looks, casting)),
    framing,
  );
}
