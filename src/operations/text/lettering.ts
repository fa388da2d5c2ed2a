import { BLACK } from "../../compose/pads.ts";
import { type Box, type Size, sizeText } from "../../core/geometry.ts";
import type { Context } from "../context.ts";
import { anchorPoint } from "../fields.ts";
import { faded, type TextMark } from "./marks.ts";

// What titles and subtitles have in common.

/** A box of `size` whose anchor lies at `position`, given in fractions of the frame. */
export function anchored(
  size: Size,
  anchor: Parameters<typeof anchorPoint>[0],
  [x = 0, y = 0]: readonly number[],
  frame: Size,
): Box {
  const point = anchorPoint(anchor);
  return { ...size, x: x * frame.width - point.x * size.width, y: y * frame.height - point.y * size.height };
}

/** A soft shadow that keeps text legible on a bright picture. It goes below the text. */
export function shadowOf(text: TextMark): TextMark {
  const colour = faded(BLACK, (0.7 * (text.colour[3] ?? 255)) / 255);
  const width = (text.outline?.width ?? 0) + 0.03 * text.size;
  return {
    ...text,
    y: text.y + 0.04 * text.size,
    colour,
    outline: { width, colour },
    blur: 0.08 * text.size,
  };
}

/** Warns unless one of the boxes lies inside the frame. */
export function warnIfOutside(context: Context, boxes: readonly Box[], frame: Size): void {
  const beyond = ({ x, y, width, height }: Box): number =>
    Math.max(-x, -y, x + width - frame.width, y + height - frame.height);
  const value = Math.round(Math.min(...boxes.map(beyond)));
  if (value <= 0) return;
  const message = `The text reaches ${value} px outside the ${sizeText(frame)} frame. Make it smaller or shorter, or change its position or anchor.`;
  context.warn("text_outside_frame", message, { value });
}
