import { type Colour, overlaid } from "../../compose/pads.ts";
import { paint } from "../../compose/paint.ts";
import type { Strip } from "../../compose/strip.ts";
import { type Box, floorEven, type Size } from "../../core/geometry.ts";
import { firstIndex } from "../../core/numbers.ts";
import { cutAt, overlap, type Range, type Rate } from "../../core/time.ts";
import { cropTo, filter, fromRgb, table } from "../../media/filter.ts";
import type { Graph, Pad } from "../../media/graph.ts";
import { type Mark, reachOf } from "./marks.ts";
import { assFilter } from "./script.ts";

/** Clear pixels around the marks, so that scaling the colour planes never meets the layer's edge. */
const LAYER_MARGIN = 8;

/**
 * Draws marks inside a window. `marksIn` gives at least those that show in a range of the strip's frames.
 *
 * They go on a layer of their own, as FFmpeg's `ass` filter, drawing straight onto video, gets alpha wrong
 * and before version 7 assumes BT.601. The layer is only as large as the marks, and has a frame only where
 * they change.
 */
export function draw(
  strip: Strip,
  window: Range,
  marksIn: (range: Range) => readonly Mark[] | Promise<readonly Mark[]>,
): Strip {
  return paint(strip, window, async (graph, pad, range) => {
    const marks = (await marksIn(range)).filter((mark) => overlap(mark, range) && areaOf([mark], strip.size));
    const area = areaOf(marks, strip.size);
    return area ? overlaid(graph, strip, pad, layerOf(graph, marks, area, range, strip.rate), area) : pad;
  });
}

/** The part of the frame that marks touch, on even pixels. */
function areaOf(marks: readonly Mark[], frame: Size): Box | undefined {
  const boxes = marks.map(reachOf);
  const extent = (axis: "x" | "y", side: keyof Size): Range | undefined => {
    const from = boxes.reduce((least, box) => Math.min(least, box[axis]), Infinity);
    const to = boxes.reduce((most, box) => Math.max(most, box[axis] + box[side]), -Infinity);
    const padded = { from: floorEven(from - LAYER_MARGIN), to: floorEven(to + LAYER_MARGIN) };
    return overlap(padded, { from: 0, to: floorEven(frame[side] + 1) });
  };
  const [across, down] = [extent("x", "width"), extent("y", "height")];
  if (!across || !down) return undefined;
  return { x: across.from, y: down.from, width: across.to - across.from, height: down.to - down.from };
}

function layerOf(graph: Graph, marks: readonly Mark[], origin: Box, range: Range, rate: Rate): Pad {
  const edges = marks.flatMap(({ from, to }) => [from, to]);
  const changes = cutAt(range, edges).map(({ from }) => from);
  // libass sees each state as one second, so its coarse clock never has to tell frames apart.
  const secondAt = (frame: number): number => firstIndex(changes, (change) => change >= frame);
  // Drawn on black, the marks give premultiplied colour. Drawn again below in white, they give alpha.
  const upper = { ...origin, x: 0, y: 0 };
  const lower = { ...upper, y: origin.height };
  const canvas = { width: origin.width, height: 2 * origin.height };
  const placements = marks.flatMap((mark) => {
    const seconds = { from: secondAt(mark.from), to: secondAt(mark.to) };
    return [
      { mark, seconds, origin, area: upper },
      { mark: whitened(mark), seconds, origin, area: lower },
    ];
  });
  const [colour, alpha] = graph.fork(
    graph.chain(
      [],
      filter("color", { size: `${canvas.width}x${canvas.height}`, rate: 1, duration: changes.length }),
      filter("format", { pix_fmts: "gbrp" }),
      assFilter(graph, canvas, placements),
    ),
  );
  const mask = graph.chain(alpha, cropTo(lower), filter("extractplanes", { planes: "g" }));
  return graph.chain(
    [graph.chain(colour, cropTo(upper)), mask],
    filter("mergeplanes", { mapping: "0x00010210", format: "gbrap" }),
    filter("unpremultiply", { inplace: 1, planes: 7 }),
    ...fromRgb(true),
    filter("settb", { expr: `${rate.den}/${rate.num}` }),
    filter("setpts", { expr: table(changes.map((frame) => frame - range.from)) }),
  );
}

function whitened(mark: Mark): Mark {
  const white = (colour: Colour): Colour => [255, 255, 255, ...colour.slice(3)];
  const outline = "line" in mark && mark.outline && { ...mark.outline, colour: white(mark.outline.colour) };
  return { ...mark, colour: white(mark.colour), ...(outline && { outline }) };
}
