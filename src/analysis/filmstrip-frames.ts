import { areaOf, type Size } from "../core/geometry.ts";
import { groupBy } from "../core/memo.ts";
import { sum } from "../core/numbers.ts";
import { evenParts, framesIn, lengthOf, type Range, toFrames, toSeconds } from "../core/time.ts";
import { storedFrame } from "../media/group.ts";
import { gopAt, keyframesOf, pictureOf, type Source } from "../media/source.ts";
import { CORES } from "../runtime/concurrency.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { batchesOf, pixelsIn } from "./scattered-frames.ts";

/** How many frames a filmstrip may have, the best first. Each number fills whole rows. */
const COUNTS = [12, 8, 6, 4];
/** About as many pixels as two cores decode in a second. */
const QUICK_PIXELS = 5e8;
/** A keyframe costs as much as this many other frames. */
const KEYFRAME_COST = 5;
/** Without the loop filter, small and thinly coded footage smears. Larger footage is shrunk too much to show it. */
const LARGEST_DEBLOCKED = 1280 * 720;

/** A frame from each equal part of a range. There are fewer parts where keyframes are too far apart to be quick. */
export function filmstripFrames(source: Source, range: Range): number[] {
  const { file, frame: first } = storedFrame(source, range.from);
  const keyframes = keyframesOf(file).map(
    (frame) => range.from + toFrames(toSeconds(frame - first, file.rate), source.rate),
  );
  const choices = COUNTS.map((count) => {
    const frames = evenParts(range, Math.min(count, lengthOf(range))).map((part) => {
      // A keyframe at the very end of its part would show the same as the next part's first frame.
      const [keyframe = part.from] = framesIn(keyframes, { ...part, to: part.to - lengthOf(part) / 3 });
      return keyframe;
    });
    const decoded = frames.map((frame, index) =>
      Math.min(
        frame - (frames[index - 1] ?? -Infinity),
        frame - (keyframes[gopAt(keyframes, frame)] ?? 0) + KEYFRAME_COST,
      ),
    );
    return { frames, pixels: sum(decoded) * areaOf(pictureOf(file).size) };
  });
  const enough = Math.max(QUICK_PIXELS, 1.2 * Math.min(...choices.map(({ pixels }) => pixels)));
  return choices.find(({ pixels }) => pixels <= enough)?.frames ?? [];
}

/** Rough RGB pictures of some frames, which are in order, decoded on all the cores. */
export async function quickPictures(
  runtime: Runtime,
  source: Source,
  frames: readonly number[],
  size: Size,
  signal: AbortSignal,
): Promise<(Buffer | undefined)[]> {
  const stored = frames.map((frame) => storedFrame(source, frame));
  const decoded = [...groupBy(stored, ({ file }) => file)].map(async ([file, own]) => {
    const keyframes = keyframesOf(file);
    // A GOP is decoded once, so only whole ones are shared out.
    const gops = [
      ...groupBy(new Set(own.map(({ frame }) => frame)), (frame) => gopAt(keyframes, frame)).values(),
    ];
    const shares = evenParts({ from: 0, to: gops.length }, Math.min(CORES, gops.length));
    const threads = Math.ceil(CORES / shares.length);
    const deblock = areaOf(pictureOf(file).size) <= LARGEST_DEBLOCKED;
    const batches = shares.flatMap(({ from, to }) =>
      batchesOf(file, gops.slice(from, to).flat(), size, { threads, deblock }),
    );
    const pictures = batches.map((batch) => runtime.light(signal, () => pixelsIn(runtime, batch, signal)));
    return [file, new Map((await Promise.all(pictures)).flatMap((some) => [...some]))] as const;
  });
  const byFile = new Map(await Promise.all(decoded));
  return stored.map(({ file, frame }) => byFile.get(file)?.get(frame));
}
