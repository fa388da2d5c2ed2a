import { describe, expect, it } from "vitest";
import { amplify } from "../../src/compose/amplify.ts";
import { paint, replacePicture } from "../../src/compose/paint.ts";
import { wholeOf } from "../../src/compose/strip.ts";
import { lengthOf, overlap } from "../../src/core/time.ts";
import { filter } from "../../src/media/filter.ts";
import { Graph } from "../../src/media/graph.ts";
import { PcmReader } from "../../src/media/pcm-reader.ts";
import { planSpans } from "../../src/render/plan-spans.ts";
import { countFrom, numberedClip, plainClip } from "../support/media.ts";
import { framesIn, stripOf } from "../support/strips.ts";

const grey = await stripOf(await plainClip([20, 20, 20], { seconds: 10, size: "32x18" }));
const brighter = (graph, pad) => graph.chain(pad, filter("lutyuv", { y: "val+3" }));

/** Windows of 5 s that start one after another in the first 5 s. */
const staggered = (count) => countFrom(0, count, 150 / count).map((from) => ({ from, to: from + 150 }));
const painted = (windows) => windows.reduce((strip, window) => paint(strip, window, brighter), grey);

describe("overlapping windows", () => {
  it("each act on exactly their own frames", async () => {
    const windows = staggered(50);
    const [base] = (await framesIn(grey, { range: { from: 0, to: 1 } }))[0].centre;
    const counts = (await framesIn(painted(windows), { splits: [100] })).map(({ centre }) =>
      Math.round(((centre[0] - base) * 219) / 255 / 3),
    );
    const covering = (frame) => windows.filter(({ from, to }) => from <= frame && frame < to).length;
    expect(counts).toEqual(countFrom(0, 300).map(covering));
  });

  it("are each added to a span's graph once, and make no span shorter than 2 s", async () => {
    const windows = staggered(50);
    const strip = painted(windows);
    const spans = planSpans(strip, [wholeOf(strip)]);
    expect(spans.map(lengthOf)).toEqual([60, 60, 60, 60, 60]);
    for (const span of spans) {
      const graph = new Graph();
      const { chains } = await graph.finish(await strip.picture(graph, span, strip.size)).program();
      const inSpan = windows.filter((window) => overlap(window, span));
      expect(chains.filter((chain) => chain.includes("lutyuv"))).toHaveLength(inSpan.length);
    }
  });
});

it("carries 20,000 windows, one after another, in picture and sound", async () => {
  const clip = await stripOf(await numberedClip({ seconds: 1, size: "32x18", sound: "0.5" }));
  let strip = { ...clip, frames: 60_000, stretches: () => [{ from: 0, to: 60_000 }] };
  for (const from of countFrom(0, 20_000, 3)) {
    const [below, window] = [strip, { from, to: from + 2 }];
    strip = from % 2 ? replacePicture(below, window, below.picture) : paint(below, window, brighter);
    strip = amplify(strip, window, () => 0.5);
  }
  expect(strip.stretches()).toHaveLength(40_000);
  const frames = await framesIn(strip, { range: { from: 0, to: 12 } });
  expect(frames.map((frame) => frame.at(31, 9)[1] > 0)).toEqual(
    countFrom(0, 12).map((frame) => frame % 6 < 2),
  );
  const reader = new PcmReader(new AbortController().signal);
  const sound = await strip.sound(reader, { from: 0, to: 9600 });
  await reader.close();
  expect([1600, 4000, 6400].map((sample) => sound[2 * sample])).toEqual([0.25, 0.5, 0.25]);
});
