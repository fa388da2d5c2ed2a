import { areaOf, type Box } from "../../core/geometry.ts";
import { resemblance } from "./compare.ts";
import { CELLS, type Step, THUMBNAIL } from "./sample.ts";
import { isScroll } from "./scroll.ts";

/** A new slide changes more than a caption does. */
const SLIDE = { cells: 30, rows: 5 };
/** A menu or a dialog changes nearly all of its box, which covers less than this share of the frame. */
const POP_UP = { fill: 0.75, share: 0.25 };
/** A title is small, but is most of what there is to see. It starts above subtitles, and little else moves. */
const TITLE = { resemblance: 0.85, lowestRow: 12, movement: 0.3 };

/** Whether a screen on which some cells change at once shows a new slide. The steps around change by `movement`. */
export function isNewSlide(step: Step, cells: readonly number[], movement: number): boolean {
  const box = boxAround(cells);
  if (cells.length > POP_UP.fill * areaOf(box) && areaOf(box) < POP_UP.share * CELLS) return false;
  const isLarge = cells.length >= SLIDE.cells && box.height >= SLIDE.rows;
  const mayBeTitle = box.y <= TITLE.lowestRow && movement < TITLE.movement;
  const isNew = isLarge || (mayBeTitle && resemblance(step.before, step.after) < TITLE.resemblance);
  return isNew && !isScroll(step, box);
}

function boxAround(cells: readonly number[]): Box {
  const xs = cells.map((cell) => cell % THUMBNAIL.width);
  const ys = cells.map((cell) => Math.floor(cell / THUMBNAIL.width));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) + 1 - x, height: Math.max(...ys) + 1 - y };
}
