import fc from "fast-check";
import { expect, test } from "vitest";
import { findShots, findViews } from "../../src/analysis/shots/index.ts";
import { viewsOf } from "../../src/analysis/shots/views.ts";
import { LEAST_SCORE, sightingsIn } from "../../src/analysis/sight/match.ts";
import { unwatched } from "../../src/core/task.ts";
import { testRuntime } from "../support/runtime.ts";
import { film, frames, inset, scene, WHITE } from "./scenery.ts";

const runtime = testRuntime();
const view = scene(1);
const inSeconds = (n, start, end) => n >= 30 * start && n < 30 * end;
/** A small figure that walks in from the left edge, for two seconds from `start`, and back out. */
const visited = (frame, n, start) => {
  const x = Math.round(90 * Math.sin((Math.PI * (n - 30 * start)) / 120));
  return inset(frame, WHITE, { x: Math.max(0, x - 30), y: 50, width: Math.min(x, 30), height: 70 });
};
const shaken = (n) => view(Math.round(4 * Math.sin(n)), Math.round(3 * Math.sin(1.3 * n)));

async function analysed(seconds, draw, options) {
  const source = await runtime.open(await film(frames(30 * seconds, draw), options));
  return {
    shots: await findShots(runtime, source, unwatched()),
    views: await findViews(runtime, source, unwatched()),
  };
}

test("a brief visit in a still shot gets a frame of its own, and the stillness around it only one", async () => {
  const { shots, views } = await analysed(70, (n) =>
    inSeconds(n, 20, 24) ? visited(view(), n, 20) : view(),
  );
  expect(shots).toHaveLength(1);
  const during = views.filter(({ frame }) => inSeconds(frame, 20.3, 23.7));
  expect(Math.abs(during[0].from / 30 - 20)).toBeLessThan(1);
  expect(Math.abs(during.at(-1).to / 30 - 24)).toBeLessThan(1);
  expect(new Set(views.filter((other) => !during.includes(other)).map(({ frame }) => frame)).size).toBe(1);
  expect(shots[0].best.start).toBeGreaterThan(19);
  expect(shots[0].best.end).toBeLessThan(25);
});

test("the best seconds are those in which something happens that are also sharp and steady", async () => {
  const draw = (n) => {
    const start = [1, 7, 13].find((time) => inSeconds(n, time, time + 4));
    const scenery = n < 30 * 6 ? shaken(n) : view();
    return start ? visited(scenery, n, start) : scenery;
  };
  const { shots } = await analysed(18, draw, "-vf gblur=sigma=1.5:enable='between(t,6,12)'");
  expect(shots).toHaveLength(1);
  expect(shots[0].best.start).toBeGreaterThan(12);
  expect(shots[0].best.end - shots[0].best.start).toBeCloseTo(4);
});

test("a short shot has no best seconds", async () => {
  expect((await analysed(3, () => view())).shots[0]).not.toHaveProperty("best");
});

test("views tile any shot, take their frames from it, and last five seconds on average", async () => {
  const moment = fc.record({
    frames: fc.integer({ min: 1, max: 300 }),
    level: fc.integer({ min: -60, max: 60 }),
  });
  const property = fc.asyncProperty(fc.array(moment, { minLength: 1, maxLength: 60 }), async (steps) => {
    let to = 100;
    const moments = steps.map(({ frames, level }) => {
      to += frames;
      return { frame: to - frames, sharpness: 1, signature: Buffer.alloc(144, level).toString("base64") };
    });
    const keyframes = moments.map(({ frame }) => frame + 7);
    const views = await viewsOf({ from: 100, to, keyframe: 100 }, moments, {
      fps: 30,
      keyframes,
      pace: async () => {},
    });
    expect([...views.map(({ from }) => from), to]).toEqual([100, ...views.map((each) => each.to)]);
    expect(views.filter(({ frame, ...own }) => frame < 100 || frame >= own.to || own.from >= own.to)).toEqual(
      [],
    );
    const seconds = (to - 100) / 30;
    expect(views.length).toBeLessThanOrEqual(seconds / 5 + Math.ceil(seconds / 60));
  });
  await fc.assert(property, { seed: 1 });
});

test("sightings are the views that score well, joined within their shots, and best first", () => {
  const score = fc.constantFrom(-0.03, -0.01, 0.01, 0.02, 0.07).map((lead) => LEAST_SCORE + lead);
  const property = fc.property(fc.array(score, { minLength: 1 }), fc.nat(120), (scores, cut) => {
    const views = scores.map((_, at) => ({ from: 10 * at, to: 10 * at + 10, frame: 10 * at }));
    const shots = [
      { from: 0, to: cut },
      { from: cut, to: 1000 },
    ];
    const found = sightingsIn({ views, looks: views }, scores, shots, 100);
    const covered = found.flatMap(({ from, to }) => frames(to - from, (n) => from + n)).sort((a, b) => a - b);
    expect(covered).toEqual(
      frames(10 * scores.length, (n) => n).filter((n) => scores[Math.floor(n / 10)] > LEAST_SCORE),
    );
    expect(found.filter(({ from, to }) => from < cut && to > cut)).toEqual([]);
    expect(found.map((each) => each.score)).toEqual(found.map((each) => each.score).sort((a, b) => b - a));
  });
  fc.assert(property, { seed: 1 });
});
