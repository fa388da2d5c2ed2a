import { type Strip, wholeOf } from "../../compose/strip.ts";
import { lengthOf, overlap, type Range } from "../../core/time.ts";
import { FACE_MODEL, facePictureSize, openFaceDetector, SURE_FACE_SCORE } from "../../models/faces/index.ts";
import type { Context } from "../context.ts";
import { shotsIn } from "./cuts.ts";
import { favouredSide } from "./favourite.ts";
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
  context: Context,
): Promise<FramedTake[]> {
  const reelFrames = CHUNKS_PER_REEL * chunkFrames(strip);
  const plan = (reel: Range): Promise<FramedTake[]> => planAround(strip, reel, direction, context);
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
  context: Context,
): Promise<FramedTake[]> {
  const length = chunkFrames(strip);
  const inView = { from: Math.max(0, reel.from - length), to: Math.min(reel.to + length, strip.frames) };
  const size = facePictureSize(strip.size);
  const search: Search = { model: FACE_MODEL.sha256, open: openFaceDetector, size, interval };
  const chunks = await watch(strip, cellsAround(inView, wholeOf(strip), length), search, context);
  const looks = chunks.flatMap((chunk) => chunk.looks);
  const shots = shotsIn(
    inView,
    chunks.flatMap((chunk) => chunk.changes),
  );
  const hasRivals = looks.some(
    ({ found }) => found.filter(({ score }) => score >= SURE_FACE_SCORE).length > 1,
  );
  const favours = hasRivals ? await favouredSide(strip, inView, casting, context) : undefined;
  const takes = shots.map((shot) => takesIn(shot, looks, { ...casting, favours }));
  if (!takes.flat().some(({ face }) => face)) {
    const where = lengthOf(inView) === strip.frames ? "in this clip" : "for a long stretch of this clip";
    const message = `No face is found ${where}, so the picture is framed by "fallback". To choose the part that is kept, use crop.`;
    context.warn("no_face", message);
  }
  return frameShots(takes, framing);
}
