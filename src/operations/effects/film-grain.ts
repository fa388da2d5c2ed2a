import { z } from "zod";
import { repeated, solid } from "../../compose/pads.ts";
import { paint } from "../../compose/paint.ts";
import { toYuv } from "../../core/rgb.ts";
import { lengthOf } from "../../core/time.ts";
import { filter } from "../../media/filter.ts";
import { defineEffect } from "../definition.ts";
import { fraction } from "../fields.ts";
import { seed } from "./shared/fields.ts";
import { frameIn, jitter, scrambled } from "./shared/random.ts";

/** Each frame takes its grain from one fixed sheet, up to this many pixels off its middle. */
const WANDER = 64;
const GREY = [130, 130, 130];
/** `noise` at this strength has a deviation of `SHEET_SIGMA` levels, which seldom clips around grey. */
const SHEET_STRENGTH = 56;
const SHEET_SIGMA = 32;
/** What full-scale noise in red, green and blue comes to in levels of luma, and of colour at half the size. */
const SAME_NOISE = { luma: 219, colour: 0 };
const SEPARATE_NOISE = { luma: 164, colour: 74 };

export const filmGrain = defineEffect({
  name: "film_grain",
  summary: "Adds grain that is new on each frame. Heavy grain makes a render slow and its file large.",
  fields: {
    intensity: fraction
      .positive()
      .default(0.1)
      .describe("Its σ as a share of full scale. 0.03 is like film."),
    monochrome: z.boolean().default(true).describe("Grey grain, or speckles of colour."),
    seed,
  },
  example: { intensity: 0.1 },
  apply(strip, window, { intensity, monochrome, seed }) {
    const { width, height } = strip.size;
    const { luma, colour } = monochrome ? SAME_NOISE : SEPARATE_NOISE;
    const add = (levels: number, zero: number, top: number): string =>
      `clip(round(x+(y-${zero})*${(levels * intensity) / SHEET_SIGMA}),min(x,16),max(x,${top}))`;
    const addColour = add(colour, 128, 240);
    const addGrain = filter("lut2", {
      c0: add(luma, Math.round(toYuv(GREY).y), 235),
      c1: addColour,
      c2: addColour,
    });
    const sheet = { ...strip, size: { width: width + 2 * WANDER, height: height + 2 * WANDER } };
    return paint(strip, window, (graph, pad, range) => {
      const corner = (axis: string): string => `${WANDER}*(1+${jitter(frameIn(window, range), seed, axis)})`;
      const grain = graph.chain(
        solid(graph.in(undefined), sheet, 1, GREY),
        filter("noise", { all_strength: SHEET_STRENGTH, all_seed: scrambled(seed) }),
        ...repeated(lengthOf(range), strip.rate),
        filter("crop", { w: width, h: height, x: corner("x"), y: corner("y"), exact: 1 }),
      );
      return graph.chain([pad, grain], addGrain);
    });
  },
});
