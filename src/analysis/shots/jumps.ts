// A jump cut or a new slide leaves most of the frame as it was, so each cell is judged against its own movement.
import { firstIndex, quantile } from "../../core/numbers.ts";
import { changesByCell, distance } from "./compare.ts";
import { type CutCandidate, SUSPECT_STRENGTH } from "./cuts.ts";
import { CELLS, type Sample, type Step, stepsIn } from "./sample.ts";
import { isNewSlide } from "./slides.ts";

/** A cell jumps if it changes by this many levels more than twice its own movement. */
export const LEAST_CELL_CHANGE = 4;
/** Typing and a mouse pointer change fewer cells than this. */
export const LEAST_CELLS = 8;
/** A step that changes less than this, in levels, only repeats a frame. */
const REPEAT = 0.06;
/** A step is compared with this many on each side, if they are within this time. */
const NEIGHBOURS = { eachSide: 2, seconds: 0.14 };
/** Where those change more than this, in levels, a jerk of the camera would look the same as a jump. */
const MOST_MOVEMENT = 5;
/** A jump changes the picture this many times as much as any of them. */
const LEAST_RATIO = 2;
/**
 * Within this time no other step has these shares of both its size and its excess over its neighbours. Each has in a
 * time lapse, at a low frame rate, or where every keyframe makes the picture pulse.
 */
const RIVAL = { seconds: 1, share: 0.7, excess: 0.5, shareOnScreen: 0.3 };
/** This share of the cells that jump get lighter, and this share darker. A lamp or one more line of text does only one. */
const LEAST_EACH_WAY = 0.1;
/** On a screen, they otherwise change by less than this many levels, and this share of the jump as the encoder sharpens them. */
const STILL = { levels: 0.15, share: 0.01 };
/** A jump cut moves this many cells, or more if it stands out less. Dropped frames reach half as much. */
const LEAST_CELLS_TIMES_RATIO = 90;
/** A subject is this share of the cells, those that move most. A jump cut changes most of them this many times as much. */
const SUBJECT = { share: 0.1, ratio: 2.5 };

/** A step that is no repeat. */
interface Move extends Step {
  readonly index: number;
  readonly size: number;
  /** For how many frames the picture had stood before it. */
  readonly held: number;
}

/** A step's change in each cell, beside that of the steps around it. */
interface Cells {
  readonly changes: Float32Array;
  readonly usual: Float32Array;
  readonly jumped: readonly number[];
}

/** The steps that may be a jump cut or a new slide, but for those that are known `cuts`. */
export function findJumpCandidates(
  samples: readonly Sample[],
  cuts: readonly Step[],
  fps: number,
): CutCandidate[] {
  const moves = movesIn(samples);
  const around = (move: Move, frames: number): Move[] =>
    moves
      .slice(
        firstIndex(moves, ({ after }) => after.frame >= move.after.frame - frames),
        firstIndex(moves, ({ after }) => after.frame > move.after.frame + frames),
      )
      .filter((other) => other !== move);

  const neighboursOf = (move: Move): Move[] =>
    around(move, Math.max(1, NEIGHBOURS.seconds * fps)).filter(
      ({ index }) => Math.abs(index - move.index) <= NEIGHBOURS.eachSide,
    );
  const excessOf = (move: Move): number => move.size - LEAST_RATIO * largestOf(neighboursOf(move));

  return moves.flatMap((move) => {
    const neighbours = neighboursOf(move);
    const movement = largestOf(neighbours);
    const ratio = move.size / movement;
    if (ratio < SUSPECT_STRENGTH * LEAST_RATIO || movement > MOST_MOVEMENT) return [];
    if (cuts.some(({ after }) => after === move.after)) return [];
    const rivals = around(move, RIVAL.seconds * fps);
    const most = RIVAL.excess * Math.max(0, excessOf(move));
    if (rivals.some((other) => other.size > RIVAL.share * move.size && excessOf(other) > most)) return [];

    const cells = compareCells(move, neighbours);
    const { jumped } = cells;
    if (jumped.length < LEAST_CELLS || !goBothWays(move, jumped)) return [];
    if (isScreen(cells)) {
      const isNew =
        largestOf(rivals) <= RIVAL.shareOnScreen * move.size && isNewSlide(move, jumped, movement);
      return isNew ? { ...move, strength: ratio / LEAST_RATIO } : [];
    }
    // A camera's picture that has frozen catches up with a jump.
    const stall = Math.max(
      1,
      move.held /
        quantile(
          neighbours.map(({ held }) => held),
          0.5,
        ),
    );
    const needed = stall * Math.max(LEAST_RATIO, LEAST_CELLS_TIMES_RATIO / jumped.length);
    return subjectJumps(cells) ? { ...move, strength: ratio / needed } : [];
  });
}

function movesIn(samples: readonly Sample[]): Move[] {
  const moves: Move[] = [];
  for (const { before, after } of stepsIn(samples)) {
    const size = distance(before, after);
    const held = after.frame - (moves.at(-1)?.after ?? before).frame;
    if (size >= REPEAT) moves.push({ before, after, index: moves.length, size, held });
  }
  return moves;
}

function largestOf(moves: readonly Move[]): number {
  return Math.max(REPEAT, ...moves.map(({ size }) => size));
}

function compareCells(step: Step, neighbours: readonly Step[]): Cells {
  const changes = changesByCell(step.before, step.after);
  const others = neighbours.map(({ before, after }) => changesByCell(before, after));
  const usual = new Float32Array(CELLS);
  const jumped: number[] = [];
  for (let cell = 0; cell < CELLS; cell++) {
    let most = 0;
    for (const other of others) {
      most = Math.max(most, other[cell] ?? 0);
      usual[cell] = (usual[cell] ?? 0) + (other[cell] ?? 0) / others.length;
    }
    if ((changes[cell] ?? 0) > LEAST_CELL_CHANGE + 2 * most) jumped.push(cell);
  }
  return { changes, usual, jumped };
}

function goBothWays({ before, after }: Step, cells: readonly number[]): boolean {
  const lighter = cells.filter((cell) => (after.cells[cell] ?? 0) > (before.cells[cell] ?? 0)).length;
  return Math.min(lighter, cells.length - lighter) >= LEAST_EACH_WAY * cells.length;
}

function isScreen({ changes, usual, jumped }: Cells): boolean {
  const still = jumped.filter(
    (cell) => (usual[cell] ?? 0) < STILL.levels + STILL.share * (changes[cell] ?? 0),
  );
  return still.length > jumped.length / 2;
}

/** A caption or an inset that appears covers only a little of the subject. */
function subjectJumps({ changes, usual }: Cells): boolean {
  const least = quantile(usual, 1 - SUBJECT.share);
  const ratios = changes.map((change, cell) => change / ((usual[cell] ?? 0) + STILL.levels));
  return (
    quantile(
      ratios.filter((_, cell) => (usual[cell] ?? 0) >= least),
      0.5,
    ) >= SUBJECT.ratio
  );
}
