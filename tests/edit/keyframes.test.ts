import { expect, test } from "vitest";
import { colourGap, plainClip } from "../support/media.ts";
import { add, effect, on, projectWith } from "../support/project.ts";
import { framesIn, soundIn } from "../support/strips.ts";

const clip = (colour) => plainClip(colour, { size: "128x72", seconds: 1 });
const [white, black, red] = await Promise.all([clip([255, 255, 255]), clip([0, 0, 0]), clip([200, 0, 0])]);

async function over(under, keyframes, settings = {}) {
  const { ids, edit, strip } = await projectWith(under, white);
  await edit(
    add(ids[0], { mute: true }),
    add(ids[1], { track: 2, ...settings }),
    on(2, "set_keyframes", { keyframes }),
  );
  return strip();
}

/** The centre and area of what is white, to a fraction of a pixel. */
function patchIn(frame) {
  let [area, x, y] = [0, 0, 0];
  for (let row = 0; row < frame.height; row++) {
    for (let column = 0; column < frame.width; column++) {
      const level = frame.at(column, row)[1] / 255;
      [area, x, y] = [area + level, x + level * (column + 0.5), y + level * (row + 0.5)];
    }
  }
  return { x: x / area, y: y / area, side: Math.sqrt(area / (frame.width * frame.height)) };
}

test("position and scale move by fractions of a pixel, wherever a render starts", async () => {
  const strip = await over(black, [
    { time: 0, position: [0.4, 0.5], scale: 0.2 },
    { time: 1, position: [0.45, 0.4], scale: 0.6 },
  ]);
  const frames = await framesIn(strip);
  frames.map(patchIn).forEach(({ x, y, side }, frame) => {
    const time = frame / 30;
    expect(Math.abs(x - 128 * (0.4 + 0.05 * time))).toBeLessThan(0.25);
    expect(Math.abs(y - 72 * (0.5 - 0.1 * time))).toBeLessThan(0.25);
    expect(Math.abs(side - (0.2 + 0.4 * time))).toBeLessThan(0.01);
  });
  const pieces = await framesIn(strip, { splits: [7, 22] });
  expect(pieces.map((frame, index) => frame.distance(frames[index]))).toEqual(Array(30).fill(0));
});

test("a clip eases in from outside the canvas, and scales about its region", async () => {
  const region = { x: 0.5, y: 0, width: 0.5, height: 0.5 };
  const slide = [
    { time: 0, position: [-0.5, 0.5], easing: "ease_out" },
    { time: 0.4, position: [0.5, 0.5] },
  ];
  const sliding = await framesIn(await over(black, slide, { region }));
  expect(sliding[0].mean).toBe(0);
  expect(patchIn(sliding[6]).x).toBeCloseTo(32, 0);
  const [small] = await framesIn(await over(black, [{ scale: 0.5 }], { region }));
  expect(patchIn(small)).toEqual({
    x: expect.closeTo(96, 0),
    y: expect.closeTo(18, 0),
    side: expect.closeTo(0.25, 1),
  });
});

test("opacity shows what lies below, and volume follows its keyframes", async () => {
  const strip = await over(red, [
    { time: 0, opacity: 0, volume: 0 },
    { time: 0.8, opacity: 1, volume: 2 },
  ]);
  const frames = await framesIn(strip);
  expect(colourGap(frames[0].centre, [200, 0, 0])).toBeLessThan(4);
  expect(colourGap(frames[12].centre, [228, 128, 128])).toBeLessThan(4);
  expect(colourGap(frames[29].centre, [255, 255, 255])).toBeLessThan(4);
  const sound = await soundIn(strip);
  expect(sound.between(0.35, 0.45).level / sound.between(0.85, 0.95).level).toBeCloseTo(0.5, 1);
});

test("a clip that fades in over another hides it, and is untouched, once it has arrived", async () => {
  const { ids, edit, strip } = await projectWith(red, white);
  await edit(
    add(ids[0]),
    add(ids[1], { track: 2 }),
    effect(2, "fade_in", { duration: 0.4, curve: "linear" }),
  );
  const programme = await strip();
  expect(programme.stretches()).toMatchObject([
    { to: 12 },
    { to: 30, verbatim: { source: { path: white } } },
  ]);
  const frames = await framesIn(programme);
  expect(colourGap(frames[6].centre, [228, 128, 128])).toBeLessThan(4);
  expect(frames[12].mean).toBe(255);
});
