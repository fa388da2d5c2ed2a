import { envelopeOf } from "../../analysis/voice/envelope.ts";
import { overlaid, solid } from "../../compose/pads.ts";
import { paint, replacePicture } from "../../compose/paint.ts";
import type { Strip } from "../../compose/strip.ts";
import { type Size, toPixels } from "../../core/geometry.ts";
import { memo } from "../../core/memo.ts";
import { clamp, mean, quantile } from "../../core/numbers.ts";
import { slidingMax } from "../../core/sliding.ts";
import { eachFrame, fpsOf, lengthOf, overlap, type Range } from "../../core/time.ts";
import { positionIn } from "../../core/time-map.ts";
import { filter, keepFrames, scaleTo } from "../../media/filter.ts";
import type { Graph, Pad } from "../../media/graph.ts";
import { toTicks } from "../../models/speech/ticks.ts";
import type { Resources } from "../context.ts";
import { defineEffect } from "../definition.ts";
import { box, colour } from "../fields.ts";

/** Each bar is this share of a second, and the middle one is the moment that is heard. */
const BARS_PER_SECOND = 30;
const SIDE_BARS = 24;
const BARS = 2 * SIDE_BARS + 1;
/** A bar is scaled by the loudest within this many bars, so that a quiet speaker shows as well as a loud one. */
const SCALE_REACH = 45;
/** But it is raised by at most this factor in power against its source's loud moments, so that noise stays flat. */
const MOST_RAISED = 20;
/** The share of its slot that a bar fills. */
const BAR_WIDTH = 0.55;

/** Of each source's envelope: the power of its loud moments. */
const loudPowers = new WeakMap<Float32Array, number>();

export const waveform = defineEffect({
  name: "waveform",
  summary: "Draws the sound as moving bars: a picture for an episode that has none.",
  fields: {
    color: colour.default([255, 255, 255]).describe("Of the bars."),
    background: colour.optional().describe("Fills the frame. Default: the bars lie over the picture."),
    region: box.default({ x: 0.1, y: 0.3, width: 0.8, height: 0.4 }).describe("Where they go."),
  },
  example: { color: [120, 200, 255], background: [16, 28, 52] },
  apply(strip, window, { color, background, region }, context) {
    const area = toPixels(region, strip.size);
    const below = background
      ? replacePicture(strip, window, async (graph, range, size) =>
          solid(graph, { ...strip, size }, lengthOf(range), background.slice(0, 3)),
        )
      : strip;
    return paint({ ...below, isDrawn: true }, window, async (graph, pad, range) => {
      const size = { width: area.width, height: area.height };
      const mask = barsMask(graph, await barHeights(strip, range, context), size, color[3] ?? 255);
      const ink = solid(graph, { ...strip, size, transparent: true }, lengthOf(range), color);
      const timed = graph.chain(mask, ...keepFrames({ from: 0, to: lengthOf(range) }, strip.rate));
      return overlaid(graph, strip, pad, graph.chain([ink, timed], filter("alphamerge")), area);
    });
  },
});

/** A row of `BARS` heights, from 0 to 255, for each frame. */
async function barHeights(strip: Strip, frames: Range, resources: Resources): Promise<Uint8Array> {
  const barAt = (frame: number): number => Math.round((frame * BARS_PER_SECOND) / fpsOf(strip.rate));
  const reach = SIDE_BARS + SCALE_REACH;
  const bars = { from: barAt(frames.from) - reach, to: barAt(frames.to) + reach + 1 };
  const powers = await barPowers(strip, bars, resources);
  const loudest = slidingMax(powers, SCALE_REACH);
  const heights = powers.map((power, bar) => (power / Math.max(loudest[bar] ?? 0, 1 / MOST_RAISED)) ** 0.4);
  const rows = eachFrame(frames, (frame) =>
    eachFrame({ from: -SIDE_BARS, to: SIDE_BARS + 1 }, (offset) => {
      const taper = Math.cos(((Math.PI / 2) * offset) / (SIDE_BARS + 1));
      return Math.round(255 * taper * (heights[barAt(frame) + offset - bars.from] ?? 0));
    }),
  );
  return Uint8Array.from(rows.flat());
}

/** The power of some bars, where 1 is loud for its source. The sources' envelopes give it without any mixing. */
async function barPowers(strip: Strip, bars: Range, { runtime, task }: Resources): Promise<Float32Array> {
  const framesPerBar = fpsOf(strip.rate) / BARS_PER_SECOND;
  const powers = new Float32Array(lengthOf(bars));
  for (const passage of strip.heard()) {
    const own = overlap(bars, {
      from: Math.ceil(passage.from / framesPerBar),
      to: Math.ceil(passage.to / framesPerBar),
    });
    if (!own || passage.muted || passage.speed === 0) continue;
    const { power } = await envelopeOf(runtime, passage.source, task);
    const loud = memo(loudPowers, power, () => Math.max(quantile(power, 0.98), 1e-6));
    const tickAt = (bar: number): number => Math.max(0, toTicks(positionIn(passage, bar * framesPerBar)));
    for (let bar = own.from; bar < own.to; bar++) {
      const heard = mean(power.subarray(tickAt(bar), Math.max(tickAt(bar) + 1, tickAt(bar + 1))));
      powers[bar - bars.from] = (powers[bar - bars.from] ?? 0) + heard / loud;
    }
  }
  return powers;
}

/** One grey frame for each row of heights. A pixel is lit if its bar is higher than the pixel's own threshold. */
function barsMask(graph: Graph, heights: Uint8Array, size: Size, opacity: number): Pad {
  const picture = (identity: unknown, content: () => Buffer): Pad =>
    graph.chain(
      [],
      filter("movie", { filename: graph.attach(identity, ".pgm", content), format_name: "pgm_pipe" }),
    );
  const rows = heights.length / BARS;
  const columns = graph.chain(
    picture(["bars", Buffer.from(heights).toString("base64")], () =>
      greyImage({ width: BARS, height: rows }, heights),
    ),
    filter("untile", { layout: `1x${rows}` }),
    ...scaleTo(size, "neighbor"),
  );
  const thresholds = picture(["bar thresholds", size], () => greyImage(size, thresholdsOf(size)));
  // An edge is a pixel wide. The highest threshold is that of the gaps.
  const pixelsPerStep = size.height / 2 / 255;
  const lit = `lt(y,255)*${opacity}*if(y,clip((x-y)*${pixelsPerStep}+0.5,0,1),1)`;
  return graph.chain([columns, thresholds], filter("lut2", { c0: lit }));
}

/** For each pixel, the height at which its bar reaches it. Bars have round ends, so silence is a row of dots. */
function thresholdsOf({ width, height }: Size): Uint8Array {
  const slot = width / BARS;
  const radius = Math.min(Math.max(0.5, (BAR_WIDTH * slot) / 2), height / 4);
  return new Uint8Array(width * height).map((_, at) => {
    const across = (((at % width) + 0.5) % slot) - slot / 2;
    if (Math.abs(across) > radius) return 255;
    const beyondEnd =
      Math.abs(Math.floor(at / width) + 0.5 - height / 2) - Math.sqrt(radius ** 2 - across ** 2);
    return clamp(Math.round((255 * beyondEnd) / (height / 2 - radius)), 0, 255);
  });
}

function greyImage({ width, height }: Size, pixels: Uint8Array): Buffer {
  return Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), pixels]);
}
