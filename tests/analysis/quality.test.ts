import { expect, test } from "vitest";
import { nearDuplicates } from "../../src/analysis/quality.ts";
import { findShots } from "../../src/analysis/shots/index.ts";
import { unwatched } from "../../src/core/task.ts";
import { testRuntime } from "../support/runtime.ts";
import { BLACK, film, frames, mix, scene } from "./scenery.ts";

const runtime = testRuntime();
const view = scene(1);

async function shotOf(draw, options) {
  const [shot] = await findShots(
    runtime,
    await runtime.open(await film(frames(45, draw), options)),
    unwatched(),
  );
  return shot;
}

test.each([
  ["a steady pan", [], (n) => view(3 * n), ""],
  ["a pan that starts and stops", [], (n) => view(5 * Math.min(20, Math.max(0, n - 12))), ""],
  [
    "a slow sway",
    ["shaky"],
    (n) => view(Math.round(6 * Math.sin(n / 4)), Math.round(6 * Math.cos(n / 5))),
    "",
  ],
  [
    "a shake by 45 px in 640",
    ["shaky"],
    (n) => view(Math.round(18 * Math.sin(n)), Math.round(18 * Math.sin(1.3 * n))),
    "",
  ],
  ["a night shot", ["dark"], () => mix(view(), BLACK, 0.85), ""],
  ["a shot out of focus", ["blurred"], () => view(), "-vf gblur=sigma=2:steps=3"],
  [
    "a trembling shot",
    ["shaky"],
    (n) => view(Math.round(4 * Math.sin(n)), Math.round(3 * Math.sin(1.3 * n))),
    "",
  ],
])("%s has the flaws %j", async (_, flaws, draw, options) => {
  expect((await shotOf(draw, options)).flaws).toEqual(flaws);
});

test("the keyframe is from where the shot is in focus", async () => {
  const { keyframe } = await shotOf((n) => view(n), "-vf gblur=sigma=2:enable='lt(n,33)'");
  expect(keyframe).toBeGreaterThanOrEqual(33);
});

test("a second take of a view is a near-duplicate of the first", async () => {
  const [other, again] = [scene(2)(), mix(view(3, 2), BLACK, 0.1)];
  const shots = await Promise.all([view(), other, again].map((frame) => shotOf(() => frame)));
  expect(nearDuplicates(shots.map(({ signature }) => signature))).toEqual([null, null, 0]);
});

test.each([
  ["at the sides", "pad=800:144:272:0"],
  ["above and below", "pad=256:600:0:228"],
  ["of a cinema film", "pad=256:192:0:24"],
])("black bars %s make no shots alike, and hide no second take", async (_, bars) => {
  const views = [view(), scene(2)(), scene(3)(), view(3, 2)].map((frame) => mix(frame, BLACK, 0.4));
  const shots = await Promise.all(views.map((frame) => shotOf(() => frame, `-vf ${bars}`)));
  expect(nearDuplicates(shots.map(({ signature }) => signature))).toEqual([null, null, null, 0]);
});
