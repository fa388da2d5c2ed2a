import { overlaid, WHITE } from "../../compose/pads.ts";
import { paint } from "../../compose/paint.ts";
import { type Strip, wholeOf } from "../../compose/strip.ts";
import { evenSize, inPixelsOf, middleOf, sizeText, within } from "../../core/geometry.ts";
import { eachFrame, fpsOf, hull, lengthOf, overlap, overlapping, type Range } from "../../core/time.ts";
import { filter, keepFrames, pixelFormat, restamp, scaleTo } from "../../media/filter.ts";
import type { Graph, Pad } from "../../media/graph.ts";
import { defineEffect } from "../definition.ts";
import { blurred, PLANES } from "../effects/shared/gaussian.ts";
import { box, proportion } from "../fields.ts";
import { grown } from "../text/marks.ts";
import { assFilter } from "../text/script.ts";
import { type Cover, coversIn } from "./covers.ts";
import { everyFaceIn } from "./every-face.ts";
import { cellsAround, chunkFrames, surveyOf } from "./watch.ts";

/** The blur and its mask are made at this size, and then enlarged. */
const WORKING_SIDE = 480;
/** The blur's standard deviation, in widths of the largest face. Less leaves enough for a detector to find it. */
const STRENGTH = 0.35;
/** In pixels of the mask. */
const FEATHER = 1.5;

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
  const mask = graph.chain(
    maskOf(covers, small, graph, range),
    ...scaleTo(strip.size, "bilinear"),
    filter("format", { pix_fmts: "gray" }),
  );
  const enlarged = graph.chain(soft, ...scaleTo(strip.size, "bilinear"), pixelFormat(true));
  const patches = graph.chain([enlarged, mask], filter("alphamerge"));
  return graph.chain(
    overlaid(graph, strip, sharp, patches),
    ...keepFrames({ from: 0, to: lengthOf(range) }, strip.rate),
  );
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
