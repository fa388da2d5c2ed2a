import { overlaid, WHITE } from "../../compose/pads.ts";
import { paint } from "../../compose/paint.ts";
import { type Strip, wholeOf } from "../../compose/strip.ts";
import {
  type Box,
  evenSize,
  inPixelsOf,
  middleOf,
  type Size,
  sizeText,
  within,
} from "../../core/geometry.ts";
import { eachFrame, fpsOf, hull, lengthOf, overlap, overlapping, type Range } from "../../core/time.ts";
import { cropTo, filter, keepFrames, pixelFormat, restamp, scaleTo } from "../../media/filter.ts";
import type { Graph, Pad } from "../../media/graph.ts";
import { defineEffect } from "../definition.ts";
import { blurred, PLANES } from "../effects/shared/gaussian.ts";
import { box, proportion } from "../fields.ts";
import { grown } from "../text/marks.ts";
import { assFilter } from "../text/script.ts";
import { type Cover, coversIn } from "./covers.ts";
import { everyFaceIn } from "./every-face.ts";
import { regionsOver } from "./regions.ts";
import { cellsAround, chunkFrames, surveyOf } from "./watch.ts";

/** The blur and its mask are made at this size, and then enlarged. */
const WORKING_SIDE = 480;
/** The blur's standard deviation, in widths of the largest face. Less leaves enough for a detector to find it. */
const STRENGTH = 0.35;
/** In pixels of the mask. */
const FEATHER = 1.5;
/** This far from a cover the mask is black, also for the scaler, which reads a little further. */
const MASK_REACH = 12 * FEATHER;
/** Regions start on multiples of this, so that vector code meets each pixel as in the whole frame. */
const TILE = 16;
/** Each region has filters of its own. */
const MOST_REGIONS = 6;

export const blurFaces = defineEffect({
  name: "blur_faces",
  summary: "Blurs every face beyond recognition, also while it enters, leaves or turns away.",
  fields: {
    padding: proportion
      .min(0)
      .max(2)
      .default(0.25)
      .describe("Blurred on each side of a face, as a fraction of its size."),
    except: box
      .optional()
      .describe("A face stays sharp while its middle is in this region, such as a presenter's."),
  },
  example: {},
  apply(strip, window, { padding, except }, context) {
    const length = chunkFrames(strip);
    const isSpared = ({ face }: Cover): boolean => {
      const { x, y } = middleOf(face);
      return Boolean(
        except &&
          x >= except.x &&
          x <= except.x + except.width &&
          y >= except.y &&
          y <= except.y + except.height,
      );
    };
    return paint(strip, window, async (graph, pad, range) => {
      const covers: Cover[] = [];
      // Each chunk is judged with its two neighbours, so a frame does not depend on the range that it is rendered in.
      const viewOf = ({ from, to }: Range): Range => ({
        from: Math.max(0, from - length),
        to: Math.min(strip.frames, to + length),
      });
      const chunks = cellsAround(range, wholeOf(strip), length);
      const inView = cellsAround(viewOf(hull(chunks) ?? range), wholeOf(strip), length);
      for (const watched of await everyFaceIn(strip, inView, context)) {
        for (const chunk of chunks) {
          const seen = surveyOf(viewOf(chunk), overlapping(watched, viewOf(chunk)));
          for (const cover of coversIn(seen, overlap(chunk, range) ?? chunk, padding, fpsOf(strip.rate)))
            if (!isSpared(cover)) covers.push(cover);
        }
      }
      return covers.length > 0 ? blurredUnder(covers, strip, graph, pad, range) : pad;
    });
  },
});

function blurredUnder(covers: readonly Cover[], strip: Strip, graph: Graph, pad: Pad, range: Range): Pad {
  const small = { ...strip, size: evenSize(within(strip.size, WORKING_SIDE)) };
  const sigmas = eachFrame(range, () => 1);
  for (const { frame, face } of covers) {
    const across = Math.max(face.width * small.size.width, 0.75 * face.height * small.size.height);
    sigmas[frame - range.from] = Math.max(sigmas[frame - range.from] ?? 1, STRENGTH * across);
  }
  const [sharp, copy] = graph.fork(pad);
  const shrunk = graph.chain(copy, ...scaleTo(small.size, "area"), pixelFormat(false));
  const spreads = sigmas.map((sigma) => ({ x: sigma, y: sigma }));
  const soft = blurred(graph, small, shrunk, PLANES.luma | PLANES.colour, spreads);
  const mask = maskOf(covers, small, graph, range);
  const regions = regionsToEnlarge(covers, small.size, strip.size, graph);
  const hidden = graph.listedBackwards(() => {
    let picture = sharp;
    const layers = { soft, mask };
    for (const region of regions) {
      const own = { ...layers };
      if (region !== regions.at(-1)) {
        [own.soft, layers.soft] = graph.fork(layers.soft);
        [own.mask, layers.mask] = graph.fork(layers.mask);
      }
      const place = enlargedBox(region, small.size, strip.size);
      const enlarging = [cropTo(region), ...scaleTo(place, "bilinear")];
      const colour = graph.chain(own.soft, ...enlarging, pixelFormat(true));
      const alpha = graph.chain(own.mask, ...enlarging, filter("format", { pix_fmts: "gray" }));
      picture = overlaid(graph, strip, picture, graph.chain([colour, alpha], filter("alphamerge")), place);
    }
    return picture;
  });
  return graph.chain(hidden, ...keepFrames({ from: 0, to: lengthOf(range) }, strip.rate));
}

/** The parts of the small picture that hold the covers. They depend on the range, so they must not alter a pixel. */
function regionsToEnlarge(covers: readonly Cover[], small: Size, full: Size, graph: Graph): Box[] {
  const factor = full.width / small.width;
  // `scale` steps through a picture in binary fractions, so only for these is a part's result that of the whole.
  const isExact = Number.isInteger(Math.log2(factor)) && full.height === factor * small.height;
  const reached = covers.map(({ box }) => grown(inPixelsOf(box, small), MASK_REACH));
  // In 10 bits, FFmpeg 6.0 gives a part other colours than the whole.
  const regions = isExact && !graph.space ? regionsOver(reached, TILE, small) : [];
  return regions.length > 0 && regions.length <= MOST_REGIONS ? regions : [{ x: 0, y: 0, ...small }];
}

function enlargedBox({ x, y, width, height }: Box, small: Size, full: Size): Box {
  const across = (length: number): number => (length * full.width) / small.width;
  const down = (length: number): number => (length * full.height) / small.height;
  return { x: across(x), y: down(y), width: across(width), height: down(height) };
}

/** A grey stream that is white under the covers. */
function maskOf(covers: readonly Cover[], { size, rate }: Strip, graph: Graph, range: Range): Pad {
  const area = { x: 0, y: 0, ...size };
  const placements = covers.map(({ frame, box: hidden }) => {
    // The soft edge lies outside what must be hidden.
    const box = grown(inPixelsOf(hidden, size), 2 * FEATHER);
    const seconds = { from: frame - range.from, to: frame - range.from + 1 };
    return { mark: { ...seconds, box, colour: WHITE, radius: Infinity }, seconds, area, origin: area };
  });
  return graph.chain(
    [],
    // libass sees each frame as one second.
    filter("color", { size: sizeText(size), rate: 1, duration: lengthOf(range) }),
    filter("format", { pix_fmts: "gbrp" }),
    assFilter(graph, size, placements),
    filter("extractplanes", { planes: "g" }),
    filter("gblur", { sigma: FEATHER, threads: 1 }),
    ...restamp(rate),
  );
}
