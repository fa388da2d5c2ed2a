import { describe, expect, test } from "vitest";
import { findShots } from "../../src/analysis/shots/index.ts";
import { unwatched } from "../../src/core/task.ts";
import { shippedFile } from "../../src/runtime/shipped.ts";
import { make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { BLACK, film, frames, inset, mix, scene, WHITE } from "./scenery.ts";

const runtime = testRuntime();
const startsOf = async (path) =>
  (await findShots(runtime, await runtime.open(await path), unwatched())).map(({ from }) => from);
const held = (frame, count = 40) => frames(count, () => frame);
const LARGE = "-s 960x540 -sws_flags neighbor";

describe("on a screen", () => {
  const toolbar = inset(WHITE, scene(3)(), { x: 0, y: 0, width: 256, height: 16 });
  const random = (seed) => (Math.abs(Math.sin(seed * 12.99)) * 43758.5) % 1;

  /** Some lines of a text, whose words are black boxes. */
  function page(first, count, { scroll = 0, words = 9 } = {}) {
    let frame = toolbar;
    for (let line = 0; line < count; line++) {
      const y = 24 + 12 * line - scroll;
      const length = Math.min(words, 4 + 6 * random(first + line));
      for (let word = 0, x = 20; word < length && y >= 16 && y < 140; word++) {
        const width = 6 + Math.floor(20 * random(31 * (first + line) + word));
        frame = inset(frame, BLACK, { x, y, width, height: 3 });
        x += width + 5;
      }
    }
    return frame;
  }
  const slides = [page(10, 6), page(20, 5), page(30, 7), page(40, 6)];

  test.each([
    ["on scheduled keyframes", 120, "-g 30 -sc_threshold 0"],
    ["on each keyframe", 120, "-g 120 -sc_threshold 0"],
  ])("each new slide is a shot, %s", async (_, length, options) => {
    const path = film(
      slides.map((slide) => held(slide, length)),
      `${LARGE} ${options}`,
    );
    expect(await startsOf(path)).toEqual(frames(4, (index) => index * length));
  });

  test("a new slide is a shot beside a webcam", async () => {
    const webcam = (frame, n) => inset(frame, scene(4)(n >> 1), { x: 208, y: 112, width: 48, height: 32 });
    expect(await startsOf(film([...held(slides[0]), ...held(slides[1])].map(webcam)))).toEqual([0, 40]);
  });

  test.each([
    ["typing", frames(80, (n) => page(10, 1, { words: n >> 3 }))],
    ["two more lines", [held(page(10, 4)), held(page(10, 6))]],
    ["a scroll by a notch", [held(page(10, 20)), held(page(10, 20, { scroll: 36 }))]],
    ["a smooth scroll", frames(80, (n) => page(10, 40, { scroll: 9 * Math.min(20, Math.max(0, n - 30)) }))],
    [
      "a menu",
      [
        held(slides[0]),
        held(inset(slides[0], mix(WHITE, BLACK, 0.12), { x: 40, y: 16, width: 64, height: 72 })),
      ],
    ],
  ])("%s is no new shot", async (_, parts) => {
    expect(await startsOf(film(parts))).toEqual([0]);
  });
});

describe("before a still camera", () => {
  const [room, face] = [scene(1), scene(2)];
  /** Somebody sways in the middle of the room. */
  const talking = (n, lean = 0) =>
    inset(room(), face(Math.round(lean + 6 * Math.sin(n / 6))), { x: 88, y: 24, width: 80, height: 120 });

  test("a jump cut is a new shot", async () => {
    expect(await startsOf(film(frames(80, (n) => talking(n, n < 40 ? 0 : 9))))).toEqual([0, 40]);
  });

  test("a jump cut is found just after a quick movement", async () => {
    const lean = (n) => 5 * Math.min(8, Math.max(0, n - 28)) + (n < 40 ? 0 : 9);
    expect(await startsOf(film(frames(80, (n) => talking(n, lean(n)))))).toEqual([0, 40]);
  });

  test("jump cuts are found where the GOPs show nothing of them", async () => {
    const takes = frames(480, (n) => talking(n, 9 * (Math.floor(n / 60) % 2)));
    expect(await startsOf(film(takes, `${LARGE} -g 30 -sc_threshold 0`))).toEqual(
      frames(8, (index) => 60 * index),
    );
  });

  test("a picture that pulses at each keyframe has none", async () => {
    const options = "-an -vf scale=160:90 -preset veryfast -threads 1 -g 15";
    const path = make("small.mp4", "-i", [shippedFile("fixtures/sample.mp4")], options);
    expect(await startsOf(path)).toHaveLength(3);
  });

  const caption = { x: 40, y: 104, width: 176, height: 24 };
  test.each([
    ["a dropped frame", (n) => talking(n < 40 ? n : n + 1)],
    ["a picture that freezes", (n) => talking(n >= 25 && n < 38 ? 25 : n)],
    ["a low frame rate", (n) => talking(n - (n % 8))],
    ["a caption", (n) => (n < 40 ? talking(n) : inset(talking(n), scene(5)(), caption))],
    ["a lamp", (n) => mix(talking(n), BLACK, n < 40 ? 0.3 : 0)],
  ])("%s is none", async (_, draw) => {
    expect(await startsOf(film(frames(80, draw)))).toEqual([0]);
  });
});
