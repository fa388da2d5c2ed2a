import type { Box, Size } from "../../core/geometry.ts";
import { clamp, sum } from "../../core/numbers.ts";
import { textOf, type Word } from "../../core/speech.ts";
import { anchorPoint } from "../fields.ts";
import { anchored } from "./lettering.ts";
import type { Line } from "./marks.ts";
import type { Look } from "./subtitle-look.ts";
import { isRightToLeft, lineOf, type Typeface } from "./typeface.ts";
import { LINE_PITCH, wrapped } from "./wrap.ts";

/** Every word has a place of its own with room to grow, so nothing moves when the highlight does. */
export interface CueLayout {
  box: Box;
  /** Pixels to the em. */
  size: number;
  /** Each word with its middle. */
  words: { index: number; line: Line; x: number; y: number }[];
}

/** In ems. */
interface Slot {
  index: number;
  line: Line;
  rightToLeft: boolean | undefined;
  /** How much farther it reaches on each side when it is spoken. */
  swell: number;
  spaced: boolean;
}

/** Ems between words, and the least that a grown word leaves of that. */
const SPACE = 0.27;
const NARROWEST_SPACE = 0.14;
/** Subtitles keep this share of the shorter side away from the frame's edges. */
const SAFE_MARGIN = 0.02;

/** Lays out a cue, which is made smaller or moved if it would not lie inside the frame. */
export function layoutOf(words: readonly Word[], typeface: Typeface, look: Look, frame: Size): CueLayout {
  const rightToLeft = isRightToLeft(textOf(words)) ?? false;
  const growth = Math.max(look.growth - 1, 0);
  const slots = words.map(({ text }, index): Slot => {
    const line = lineOf(typeface, text.trim(), rightToLeft);
    const swell = (growth * line.width) / 2;
    return { index, line, rightToLeft: isRightToLeft(text), swell, spaced: /^\s/.test(text) };
  });
  const gapBetween = (a: Slot, b: Slot | undefined): number => {
    if (!b) return 0;
    const room = Math.max(a.swell, b.swell);
    const isSpaced = (a.index > b.index ? a : b).spaced;
    return isSpaced ? Math.max(SPACE, NARROWEST_SPACE + room) + look.border : room;
  };
  const measure = (slot: Slot): { width: number; gapAfter: number } => ({
    width: slot.line.width,
    gapAfter: gapBetween(slot, slots[slot.index + 1]),
  });
  const rows = wrapped(slots, look.measure, measure).map((row) => {
    const shown = fromLeft(row, rightToLeft);
    const steps = shown.map((slot, at) => slot.line.width + gapBetween(slot, shown[at + 1]));
    return {
      shown,
      steps,
      width: sum(steps),
      swell: Math.max(shown[0]?.swell ?? 0, shown.at(-1)?.swell ?? 0),
    };
  });

  // Half of the padding may go to a grown word.
  const swell = Math.max(...rows.map((row) => row.swell));
  const across = Math.max(look.padding.across, look.padding.across / 2 + swell) + look.border;
  const down = look.padding.down + look.border + growth / 2;
  const pitch = Math.max(LINE_PITCH, 1 + growth / 2 + 2 * look.border);
  const widest = Math.max(...rows.map((row) => row.width));
  const ems = { width: widest + 2 * across, height: 1 + (rows.length - 1) * pitch + 2 * down };
  const { box, size } = fitted(ems, look, frame);
  const placed = rows.flatMap(({ shown, steps, width }, row) => {
    const left = across + anchorPoint(look.anchor).x * (widest - width);
    return shown.map(({ index, line }, at) => ({
      index,
      line,
      x: box.x + (left + sum(steps.slice(0, at)) + line.width / 2) * size,
      y: box.y + (down + 0.5 + row * pitch) * size,
    }));
  });
  return { box, size, words: placed };
}

/** A row's words in the order in which they are seen. Numbers go the way of the word before them. */
function fromLeft(row: readonly Slot[], rightToLeft: boolean): Slot[] {
  const runs: { backwards: boolean; slots: Slot[] }[] = [];
  for (const slot of row) {
    const last = runs.at(-1);
    const backwards = slot.rightToLeft ?? last?.backwards ?? rightToLeft;
    if (last?.backwards === backwards) last.slots.push(slot);
    else runs.push({ backwards, slots: [slot] });
  }
  const ordered = rightToLeft ? runs.toReversed() : runs;
  return ordered.flatMap(({ backwards, slots }) => (backwards ? slots.toReversed() : slots));
}

function fitted(ems: Size, look: Look, frame: Size): { box: Box; size: number } {
  const margin = SAFE_MARGIN * Math.min(frame.width, frame.height);
  const room = { width: frame.width - 2 * margin, height: frame.height - 2 * margin };
  const size = Math.min(look.size, room.width / ems.width, room.height / ems.height);
  const box = anchored(
    { width: ems.width * size, height: ems.height * size },
    look.anchor,
    look.position,
    frame,
  );
  const x = clamp(box.x, margin, margin + room.width - box.width);
  return { box: { ...box, x, y: clamp(box.y, margin, margin + room.height - box.height) }, size };
}
