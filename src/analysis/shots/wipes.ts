import { memo } from "../../core/memo.ts";
import { firstIndex, quantile } from "../../core/numbers.ts";
import { eachFrame, type Range } from "../../core/time.ts";
import { differentPictures, distance, LEAST_GRADUAL_CHANGE, outlineMatchAt } from "./compare.ts";
import { CELLS, isBlank, type Sample, type Step, stepsIn, THUMBNAIL } from "./sample.ts";
import { clearOf, type Transition } from "./transition.ts";

/** The shapes of edge that are looked for. Each gives the order in which it reaches a point, or the reverse. */
const SHAPES: readonly ((x: number, y: number) => number)[] = [
  (x) => x,
  (_, y) => y,
  (x, y) => x + y,
  (x, y) => x - y,
  // Doors that open from the middle, an iris, and a clock's hand.
  (x) => Math.abs(x),
  (_, y) => Math.abs(y),
  (x, y) => Math.hypot(x * THUMBNAIL.width, y * THUMBNAIL.height),
  (x, y) => Math.atan2(x * THUMBNAIL.width, y * THUMBNAIL.height),
  // A box that grows from a corner.
  (x, y) => Math.max(x, y),
  (x, y) => Math.max(x, -y),
  (x, y) => Math.max(-x, y),
  (x, y) => Math.max(-x, -y),
];
const BAND_COUNT = 8;

/** For each shape, the thumbnail's cells as bands of equal area, in the order in which the edge crosses them. */
const BANDS: readonly number[][][] = SHAPES.map((shape) => {
  const { width, height } = THUMBNAIL;
  const rank = (cell: number): number =>
    shape(((cell % width) + 0.5) / width - 0.5, (Math.floor(cell / width) + 0.5) / height - 0.5);
  const cells = eachFrame({ from: 0, to: CELLS }, (cell) => cell).sort((a, b) => rank(a) - rank(b));
  return eachFrame({ from: 0, to: BAND_COUNT }, () => cells.splice(0, CELLS / BAND_COUNT));
});

/** The lengths of the windows that are searched. Each finds wipes of up to three quarters of its length. */
const WINDOW_SECONDS = [0.5, 1, 2, 3.5];
/** The edge changes a band at least this many times as much as the band's own movement does. People and cars that pass reach about 2.5. */
const LEAST_PROMINENCE = 3.5;
/** Even a still picture changes by this many levels. */
const NOISE = 0.1;
/** The edge moves steadily: it takes at most this share of its time from one band to the next. */
const LONGEST_PAUSE = 0.4;
/** The edge is seen in at least this many places. */
const LEAST_POSITIONS = 4;
/** On both sides of the edge, the outlines stay in place at least this well. In a pan they move with it. */
const LEAST_STILLNESS = 0.4;

interface Wipe extends Transition {
  /** How far the edge stands out from movement, in the band where it does so least. */
  prominence: number;
}

/** The change in each band of each shape, from one sample to the next. */
interface BandedStep extends Step {
  changes: Float32Array;
}

/** Stretches in which a hard edge crosses the frame and uncovers another picture, and that hold no other transition. */
export function findWipes(samples: readonly Sample[], others: readonly Range[], fps: number): Transition[] {
  const indexAt = (start: number): number => firstIndex(samples, ({ frame }) => frame >= start);
  const candidates: Wipe[] = [];
  for (const length of WINDOW_SECONDS.map((seconds) => Math.ceil((seconds * fps) / 4) * 4)) {
    // Windows lie on a fixed grid, so that a wipe is the same in whichever stretch it is seen.
    const starts = new Set(samples.map(({ frame }) => frame - (frame % (length / 4))));
    for (const start of starts) {
      const part = samples.slice(Math.max(0, indexAt(start) - 1), indexAt(start + length));
      const [first, last] = [part[0], part.at(-1)];
      if (!first || !last || distance(first, last) < LEAST_GRADUAL_CHANGE) continue;
      const window = stepsIn(part).map(withChanges);
      candidates.push(...BANDS.flatMap((_, shape) => wipeIn(window, shape, samples) ?? []));
    }
  }
  // Part of a wipe may pass for a whole one of another shape, but less clearly.
  return clearOf(
    others,
    candidates.sort((a, b) => b.prominence - a.prominence),
  );
}

const knownSteps = new WeakMap<Sample, Map<number, Float32Array>>();

function withChanges({ before, after }: Step): BandedStep {
  const changes = memo(
    memo(knownSteps, after, () => new Map()),
    before.frame,
    () => changesByBand(before, after),
  );
  return { before, after, changes };
}

const BAND_CELLS = CELLS / BAND_COUNT;
/** The cells of every band, end to end. */
const ALL_BANDS = Uint16Array.from(BANDS.flat(2));

function changesByCell({ cells: a }: Sample, { cells: b }: Sample): Float32Array {
  const byCell = new Float32Array(CELLS);
  for (let cell = 0; cell < CELLS; cell++) {
    let total = 0;
    for (let at = cell; at < a.length; at += CELLS) total += Math.abs((a[at] ?? 0) - (b[at] ?? 0));
    byCell[cell] = total;
  }
  return byCell;
}

function changesByBand(before: Sample, after: Sample): Float32Array {
  const byCell = changesByCell(before, after);
  const changes = new Float32Array(BANDS.length * BAND_COUNT);
  for (let band = 0, at = 0; band < changes.length; band++) {
    let total = 0;
    for (const end = at + BAND_CELLS; at < end; at++) total += byCell[ALL_BANDS[at] ?? 0] ?? 0;
    changes[band] = total / BAND_CELLS;
  }
  return changes;
}

/** For each band of a shape, the step at which it changes most. Undefined as soon as those are out of order. */
function orderedPeaks(window: readonly BandedStep[], shape: number): number[] | undefined {
  const peaks: number[] = [];
  for (let band = shape * BAND_COUNT; peaks.length < BAND_COUNT; band++) {
    let peak = 0;
    for (let at = 1, most = window[0]?.changes[band] ?? 0; at < window.length; at++) {
      const change = window[at]?.changes[band] ?? 0;
      if (change <= most) continue;
      peak = at;
      most = change;
    }
    const [first, last] = [peaks[0] ?? peak, peaks.at(-1) ?? peak];
    if ((last - first) * (peak - last) < 0) return undefined;
    peaks.push(peak);
  }
  return peaks;
}

function wipeIn(window: readonly BandedStep[], shape: number, samples: readonly Sample[]): Wipe | undefined {
  const peaks = orderedPeaks(window, shape);
  if (!peaks || new Set(peaks).size < LEAST_POSITIONS) return undefined;
  const bands = BANDS[shape] ?? [];
  const changeIn = (step: BandedStep | undefined, band: number): number =>
    step?.changes[shape * BAND_COUNT + band] ?? 0;
  const isReversed = (peaks[0] ?? 0) > (peaks.at(-1) ?? 0);
  const inOrder = isReversed ? peaks.toReversed() : peaks;
  const pauses = inOrder.slice(1).map((peak, band) => peak - (inOrder[band] ?? 0));
  const crossing = window.slice(inOrder[0], (inOrder.at(-1) ?? 0) + 1);
  if (Math.max(...pauses) > LONGEST_PAUSE * crossing.length) return undefined;

  const movementIn = (band: number): number =>
    NOISE +
    quantile(
      crossing.map((step) => changeIn(step, band)),
      0.4,
    );
  const prominence = Math.min(...peaks.map((peak, band) => changeIn(window[peak], band) / movementIn(band)));
  if (prominence < LEAST_PROMINENCE) return undefined;

  // The first and last peaks lie somewhere inside their bands, so the wipe reaches further.
  const [start = 0, end = 0] = [crossing[0]?.before.frame, crossing.at(-1)?.after.frame];
  const margin = Math.ceil((end - start) / BAND_COUNT);
  const first = samples.findLast(({ frame }) => frame <= start - margin) ?? samples[0];
  const last = samples.find(({ frame }) => frame >= end + margin) ?? samples.at(-1);
  const [early, late] = [window[inOrder[3] ?? 0]?.before, window[inOrder[4] ?? 0]?.after];
  if (!first || !last || !early || !late || isBlank(first) || isBlank(last)) return undefined;
  const staysPut = [bands.slice(0, 2), bands.slice(-2)].every(
    (side) => outlineMatchAt(early, late, side.flat()) >= LEAST_STILLNESS,
  );
  // A line that sweeps over the picture, as in a chart, leaves most of it as it was.
  const changesMost = quantile(changesByCell(first, last), 0.5) >= LEAST_GRADUAL_CHANGE;
  if (!staysPut || !changesMost || !differentPictures(first, last)) return undefined;
  const [from, to] = [Math.max(first.frame, start - margin), Math.min(last.frame, end + margin)];
  return { from, to, at: Math.round((start + end) / 2), prominence };
}
