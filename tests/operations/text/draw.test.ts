import { describe, expect, it } from "vitest";
import { flatten, padded } from "../../../src/compose/fit.ts";
import { Graph } from "../../../src/media/graph.ts";
import { draw } from "../../../src/operations/text/draw.ts";
import { colourGap, countFrom, numberedClip, plainClip } from "../../support/media.ts";
import { framesIn, stripOf } from "../../support/strips.ts";
import { differing, inkIn } from "./ink.ts";

const GREY = [100, 100, 100];
const grey = await stripOf(await plainClip(GREY, { seconds: 0.2 }));
const box = { x: 40, y: 20, width: 60, height: 40 };
const always = { from: 0, to: 6 };
const drawn = async (strip, ...marks) => (await framesIn(draw(strip, always, () => marks)))[0];

describe("draw", () => {
  it("gives the colours that were asked for", async () => {
    const colours = [
      [255, 0, 0],
      [0, 255, 0],
      [0, 0, 255],
      [255, 235, 59],
      [255, 255, 255],
      [0, 0, 0],
    ];
    const marks = colours.map((colour, n) => ({ ...always, colour, box: { ...box, x: 40 * n, width: 40 } }));
    const frame = await drawn(grey, ...marks);
    for (const [n, colour] of colours.entries()) {
      expect(colourGap(frame.at(40 * n + 20, 40), colour)).toBeLessThan(3);
    }
  });

  it("draws borders and round corners to the pixel", async () => {
    const mark = { ...always, box, colour: [255, 255, 255] };
    const border = inkIn(await drawn(grey, { ...mark, thickness: 3 }));
    expect(border).toMatchObject({ left: 40, top: 20, width: 60, height: 40, count: 60 * 40 - 54 * 34 });
    const rounded = inkIn(await drawn(grey, { ...mark, radius: 20 }), ([red]) => red > 177);
    expect(Math.abs(rounded.count - (20 * 40 + Math.PI * 400))).toBeLessThan(20);
  });

  it("blends translucent marks, also where the strip is clear", async () => {
    const mark = { ...always, box: { x: 0, y: 0, width: 400, height: 60 }, colour: [200, 40, 0, 128] };
    const clear = draw(padded(grey, { width: 400, height: 144 }, true), always, () => [mark]);
    const [frame] = await framesIn(flatten(clear));
    expect(colourGap(frame.at(200, 30), [150, 70, 50])).toBeLessThan(4);
    expect(colourGap(frame.at(20, 30), [100, 20, 0])).toBeLessThan(4);
    expect(frame.at(20, 100)).toEqual([0, 0, 0]);
  });

  it.each(["240", "30000/1001"])("shows each mark on exactly its frames at %s fps", async (fps) => {
    const strip = await stripOf(await numberedClip({ fps, seconds: fps === "240" ? 0.125 : 1, sound: null }));
    const marks = [
      [3, 4],
      [5, 9],
      [20, 40],
    ].map(([from, to]) => ({ from, to, box, colour: [255, 0, 0] }));
    const marked = draw(strip, { from: 0, to: 25 }, () => marks);
    const frames = await framesIn(marked);
    expect(differing(frames, await framesIn(strip))).toEqual([3, ...countFrom(5, 4), ...countFrom(20, 5)]);
    expect(differing(frames, await framesIn(marked, { splits: [4, 7, 21] }))).toEqual([]);
  });

  it("keys a span by its own marks alone", async () => {
    const identityWith = async (...marks) => {
      const graph = new Graph();
      const pad = await draw(grey, always, () => marks).picture(graph, { from: 0, to: 3 }, grey.size);
      return graph.finish(pad).identity;
    };
    const mark = { from: 1, to: 2, box, colour: [255, 0, 0] };
    expect(await identityWith(mark, { ...mark, from: 4, to: 5 })).toBe(await identityWith(mark));
    expect(await identityWith({ ...mark, to: 3 })).not.toBe(await identityWith(mark));
    expect(await identityWith({ ...mark, colour: [0, 0, 0] })).not.toBe(await identityWith(mark));
  });
});
