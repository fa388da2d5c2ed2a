import { overlap, overlapping, type Range } from "../../core/time.ts";
import { levelOf } from "./pauses.ts";
import { bridged, WINDOW_TICKS } from "./ticks.ts";
import type { Listening } from "./unread.ts";

/** About a syllable. */
const BLOCK_TICKS = 10;
const NEIGHBOUR_BLOCKS = 10;
const FAINTEST_DB = -75;
const SMALLEST_RISE_DB = 3;
const MARGIN_TICKS = 40;
/** A window that has to end in mid-sound does so in the best pause of its last stretch. */
const CUT_SEARCH_TICKS = 800;
/** In ticks. A shorter pause is read, so that the words on either side give each other context. */
const LONGEST_READ_PAUSE = 200;

/** Covers all that could be speech with windows that a model can take, cut in pauses. */
export function planWindows(power: Float32Array): Range[] {
  const windows: Range[] = [];
  let open: Range | undefined;
  for (const tick of livelyTicks(power)) {
    const from = Math.max(tick - MARGIN_TICKS, 0);
    const to = Math.min(tick + BLOCK_TICKS + MARGIN_TICKS, power.length);
    if (open && to - open.from > WINDOW_TICKS) {
      const search = { from: open.from + WINDOW_TICKS - CUT_SEARCH_TICKS, to: open.to };
      const cut = from >= open.to ? open.to : bestPause(power, search);
      windows.push({ from: open.from, to: cut });
      open = cut === open.to ? undefined : { from: cut, to };
    }
    open = { from: open?.from ?? from, to };
  }
  return open ? [...windows, open] : windows;
}

/** The parts of some windows in which the detector hears anything, for a model that is too slow to read the rest. */
export function aroundVoices(
  windows: readonly Range[],
  { voiced, doubtful }: Pick<Listening, "voiced" | "doubtful">,
): Range[] {
  const heard = [...voiced, ...doubtful]
    .sort((a, b) => a.from - b.from)
    .map(({ from, to }) => ({ from: from - MARGIN_TICKS, to: to + MARGIN_TICKS }));
  const stretches = bridged(heard, LONGEST_READ_PAUSE);
  return windows.flatMap((window) =>
    overlapping(stretches, window).flatMap((stretch) => overlap(stretch, window) ?? []),
  );
}

/** The start of each block that rises above its neighbours. Silence, hiss and held tones have none. */
function* livelyTicks(power: Float32Array): Generator<number> {
  const levels = Float32Array.from({ length: Math.floor(power.length / BLOCK_TICKS) }, (_, block) =>
    levelOf(power, block * BLOCK_TICKS, (block + 1) * BLOCK_TICKS),
  );
  for (const [block, level] of levels.entries()) {
    const around = levels.subarray(Math.max(block - NEIGHBOUR_BLOCKS, 0), block + NEIGHBOUR_BLOCKS + 1);
    if (level > FAINTEST_DB && level > Math.min(...around) + SMALLEST_RISE_DB) yield block * BLOCK_TICKS;
  }
}

/** The middle of the deepest and longest quiet in a range. */
export function bestPause(power: Float32Array, { from, to }: Range): number {
  let best = { tick: from, level: Number.POSITIVE_INFINITY };
  for (let tick = from; tick < to; tick++) {
    // The long measure prefers a real pause to the closure of a "p" or a "t".
    const level = levelOf(power, tick - 5, tick + 5) + levelOf(power, tick - 20, tick + 20);
    if (level <= best.level) best = { tick, level };
  }
  return best.tick;
}
