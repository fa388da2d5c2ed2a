import { z } from "zod";
import type { Colour } from "../../compose/pads.ts";
import { WHITE } from "../../compose/pads.ts";
import type { Size } from "../../core/geometry.ts";
import { LIMITS } from "../../core/limits.ts";
import { ofKind } from "../../core/values/kind.ts";
import { ANCHOR } from "../../core/values/places.ts";
import { anchor, colour, factor, fraction, pixelCount, pixels, point, proportion } from "../fields.ts";

const styleName = z.enum(["boxed", "outline", "clean", "karaoke"]);
const thickness = pixelCount.min(0).max(LIMITS.side);
/** videopython spells this operation's anchors with hyphens. */
const eitherAnchor = ofKind(
  ANCHOR,
  z.enum([...new Set(anchor.options.flatMap((name) => [name, name.replace("_", "-")]))]),
);

export const lookFields = {
  style: styleName.default("boxed").describe("Sets the colours, edge, box and highlight."),
  region: z.enum(["bottom", "top", "center"]).default("bottom").describe("Where the subtitles lie."),
  font_scale: proportion.positive().max(0.5).default(0.055).describe("A fraction of the height."),
  font_size: pixels.optional().describe("In pixels, in place of font_scale."),
  font_border_size: thickness.optional().describe("The black edge, in pixels."),
  text_color: colour.optional().describe("In place of the style's."),
  background_color: z
    .union([z.literal("auto"), colour])
    .nullable()
    .default("auto")
    .describe('The box: "auto" for the style\'s, a colour, or null for none.'),
  background_padding: thickness.optional().describe("Pixels around the text."),
  highlight_color: colour.optional().describe("The spoken word's colour."),
  highlight_size_multiplier: factor.positive().max(10).optional().describe("The spoken word's size."),
  position: point.optional().describe("[x, y] in fractions from the top left, in place of region."),
  box_width: fraction.positive().optional().describe("Lines wrap at this fraction of the width."),
  anchor: eitherAnchor.optional().describe("The point of the box that lies at position. Default: center."),
};

/** Lengths are in ems, so that a look holds at any size. */
interface Style {
  text: Colour;
  highlight: Colour;
  growth: number;
  border: number;
  shadow: boolean;
  background: Colour | null;
}

export interface Look extends Style {
  /** Pixels to the em. */
  size: number;
  padding: { across: number; down: number };
  /** The longest that a line may be. */
  measure: number;
  position: readonly number[];
  anchor: z.output<typeof anchor>;
}

const YELLOW = [255, 226, 52];
const GREEN = [84, 226, 110];
const CORAL = [255, 96, 102];

const STYLES: Record<z.output<typeof styleName>, Style> = {
  boxed: {
    text: WHITE,
    highlight: YELLOW,
    growth: 1.06,
    border: 0,
    shadow: false,
    background: [0, 0, 0, 176],
  },
  outline: { text: WHITE, highlight: YELLOW, growth: 1.1, border: 0.085, shadow: false, background: null },
  clean: { text: WHITE, highlight: GREEN, growth: 1.05, border: 0.02, shadow: true, background: null },
  karaoke: {
    text: WHITE,
    highlight: CORAL,
    growth: 1.16,
    border: 0.06,
    shadow: false,
    background: [0, 0, 0, 150],
  },
};

const REGION_HEIGHTS = { top: 0.18, center: 0.5, bottom: 0.82 };
const PADDING = { across: 0.4, down: 0.22 };

/** A style with its overrides, for a frame of one size. */
export function lookOf(values: z.output<z.ZodObject<typeof lookFields>>, frame: Size): Look {
  const style = STYLES[values.style];
  const size = values.font_size ?? values.font_scale * frame.height;
  const inEms = (length: number | undefined, unset: number): number =>
    length === undefined ? unset : length / size;
  return {
    size,
    text: values.text_color ?? style.text,
    highlight: values.highlight_color ?? style.highlight,
    growth: values.highlight_size_multiplier ?? style.growth,
    border: inEms(values.font_border_size, style.border),
    shadow: style.shadow,
    background: values.background_color === "auto" ? style.background : values.background_color,
    padding: {
      across: inEms(values.background_padding, PADDING.across),
      down: inEms(values.background_padding, PADDING.down),
    },
    measure: ((values.box_width ?? (frame.width > frame.height ? 0.7 : 0.84)) * frame.width) / size,
    position: values.position ?? [0.5, REGION_HEIGHTS[values.region]],
    anchor: anchor.parse(values.anchor?.replace("-", "_") ?? "center"),
  };
}
