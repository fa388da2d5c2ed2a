import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findShots } from "../../src/analysis/shots/index.ts";
import { shotsBetween } from "../../src/analysis/shots/transition.ts";
import { unwatched } from "../../src/core/task.ts";
import { make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { BLACK, drifting, film, frames, mix, scene, WHITE } from "./scenery.ts";

const runtime = testRuntime();
const shotsOf = async (path) => findShots(runtime, await runtime.open(await path), unwatched());
const startsOf = async (path) => (await shotsOf(path)).map(({ from }) => from);
const [a, b, c] = [scene(1), scene(2), scene(3)];
const still = (view, count) => frames(count, () => view());

describe("cuts", () => {
  const edit = [drifting(1, 22), drifting(2, 7), drifting(3, 16), drifting(4, 15)];
  // Long enough for frames to be skipped.
  const large =
    "-vf tpad=stop=260:stop_mode=clone -s 960x540 -x264-params bframes=3:b-adapt=0:scenecut=0:keyint=30";

  test.each([
    ["small video", "", "film.mp4"],
    ["B-frames that straddle them", large, "film.mp4"],
    ["open GOPs in Matroska", `${large}:open-gop=1`, "film.mkv"],
    ["a transport stream", large, "film.ts"],
    ["black bars at the sides", "-vf scale=82:144,setsar=1,pad=256:144:87:0", "film.mp4"],
  ])("are exact in %s", async (_, options, name) => {
    expect(await startsOf(film(edit, options, name))).toEqual([0, 22, 29, 45]);
  });

  test.each([
    ["above and below", "scale=256:144,pad=256:600:0:228"],
    ["all round", "pad=512:288:128:72"],
  ])("between dim shots are exact with wide black bars %s", async (_, bars) => {
    const dim = edit.map((shot) => shot.map((frame) => mix(frame, BLACK, 0.7)));
    expect(await startsOf(film(dim, `-vf ${bars}`))).toEqual([0, 22, 29, 45]);
  });

  test("are exact behind an edit list", async () => {
    const trimmed = make("trimmed.mp4", "-ss 0.2 -i", [await film(edit, large)], "-c copy");
    expect(await startsOf(trimmed)).toEqual([0, 16, 23, 39]);
  });

  test("are found between slides that a variable rate holds for half a minute", async () => {
    const slides = film([a(), b(), c(), c()], "-vf setpts=N*30/TB -fps_mode passthrough");
    expect(await startsOf(slides)).toEqual([0, 900, 1800]);
  });

  test("are each found once in a source that is judged in several stretches", async () => {
    const shots = frames(13, (index) => still([a, b, c][index % 3], 60));
    expect(await startsOf(film(shots))).toEqual(frames(13, (index) => index * 60));
  });
});

describe("gradual changes", () => {
  const through = (plain) => (n) => mix(plain, n < 10 ? a(20 + n) : b(n), Math.abs(n - 9.5) / 10);

  test.each([
    ["dissolve", (n) => mix(a(20 + n), b(n), (n + 0.5) / 20)],
    ["fade through black", through(BLACK)],
    ["fade through white", through(WHITE)],
  ])("a %s is one boundary, and holds no keyframe", async (_, blend) => {
    const shots = await shotsOf(film([frames(20, a), frames(20, blend), frames(20, (n) => b(20 + n))]));
    expect(shots).toHaveLength(2);
    expect(Math.abs(shots[1].from - 30)).toBeLessThanOrEqual(3);
    expect(shots[0].keyframe).toBeLessThanOrEqual(21);
    expect(shots[1].keyframe).toBeGreaterThanOrEqual(38);
  });

  test("opening and closing fades belong to their shot", async () => {
    const faded = frames(60, (n) => mix(BLACK, a(n), Math.min(1, n / 15, (59 - n) / 15)));
    const [shot, ...others] = await shotsOf(film([still(() => BLACK, 5), faded]));
    expect(others).toEqual([]);
    expect(shot.keyframe).toBeGreaterThanOrEqual(18);
  });

  test("a second of black is a shot of its own", async () => {
    const shots = await shotsOf(film([frames(20, a), still(() => BLACK, 30), frames(20, b)]));
    expect(shots.map(({ from, flaws }) => [from, flaws])).toEqual([
      [0, []],
      [20, ["dark"]],
      [50, []],
    ]);
  });
});

test.each([
  ["a flash", (n) => mix(a(n), WHITE, [1, 1, 0.6, 0.3][n - 20] ?? 0)],
  ["a dropout", (n) => (n === 20 ? BLACK : a(n))],
  ["a light going out", (n) => mix(a(n), BLACK, n < 20 ? 0 : 0.6)],
  ["a whip pan", (n) => a(50 * Math.min(10, Math.max(0, n - 15)))],
  [
    "a pan past a bright post",
    (n) =>
      a(12 * n).map((level, at) => (at < 256 * 144 && Math.abs((at % 256) + 12 * n - 340) < 8 ? 235 : level)),
  ],
  ["a scroll after held frames", (n) => a(0, n < 20 ? 0 : 35)],
])("%s is no cut", async (_, draw) => {
  expect(await startsOf(film(frames(40, draw)))).toEqual([0]);
});

test.each([
  ["whip pan across a black wall", 16, 40],
  ["whip pan across a grey wall", 120, 40],
  ["whip pan across a white sky", 235, 40],
  ["pan across a grey wall", 120, 20],
  ["pan across a white sky", 235, 20],
  ["pan across a black wall", 16, 20],
  ["pan that rests on a white sky", 235, 20, 25],
])("a %s is no boundary", async (_, luma, speed, rest = 0) => {
  const panned = (n) => {
    const left = Math.min(520, speed * (Math.min(14, Math.max(0, n - 15)) + Math.max(0, n - 29 - rest)));
    const [first, second] = [a(left), b(left)];
    return BLACK.map((black, at) => {
      const x = left + (at % 256);
      if (at >= 256 * 144) return black;
      return x >= 256 && x < 560 ? luma : (x < 256 ? first : second)[at];
    });
  };
  expect(await startsOf(film(frames(55 + rest, panned)))).toEqual([0]);
});

test("a photo is one shot", async () => {
  const photo = make("photo.jpg", "-f lavfi -i testsrc2 -frames:v 1");
  expect(await shotsOf(photo)).toMatchObject([{ from: 0, to: 1, keyframe: 0 }]);
});

test("a cancelled search stops and stores nothing", async () => {
  const source = await runtime.open(await film([drifting(5, 15), drifting(6, 15)], "-s 960x540"));
  const stopper = new AbortController();
  const search = findShots(runtime, source, { signal: stopper.signal, report: () => stopper.abort() });
  await expect(search).rejects.toMatchObject({ name: "AbortError" });
  expect(await startsOf(source.path)).toEqual([0, 15]);
});

test("whatever the transitions, shots tile the source and each has clear frames of its own", () => {
  const points = fc
    .array(fc.nat(100), { minLength: 3, maxLength: 3 })
    .map((list) => list.sort((x, y) => x - y));
  const cut = fc.nat(100).map((at) => [at, at, at]);
  const transitions = fc.array(
    fc.oneof(cut, points).map(([from, at, to]) => ({ from, at, to })),
    { maxLength: 6 },
  );
  const tile = fc.property(transitions, (list) => {
    const shots = shotsBetween(list, 100, 3);
    expect([...shots.map(({ from }) => from), 100]).toEqual([0, ...shots.map(({ to }) => to)]);
    for (const { from, to, clear } of shots) {
      expect(from <= clear.from && clear.from + 3 <= clear.to && clear.to <= to).toBe(true);
    }
  });
  fc.assert(tile, { seed: 1, numRuns: 500 });
});
