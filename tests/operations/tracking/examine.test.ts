import { expect, test } from "vitest";
import { examine } from "../../../src/operations/tracking/examine.ts";

const SIZE = { width: 160, height: 160 };

/** Examines 30 frames. Each has its number in its first byte, and a spot that moves unless it is `still`. */
async function searched({ levelAt = () => 100, foundAt, still = false }) {
  async function* frames() {
    for (let frame = 0; frame < 30; frame++) {
      const pixels = new Uint8Array(160 * 240).fill(levelAt(frame));
      for (let row = 0; row < 16 && !still; row++) {
        const corner = 160 * (16 * (1 + Math.floor(frame / 10)) + row) + 16 * (frame % 10);
        pixels.fill(levelAt(frame) + 50, corner, corner + 16);
      }
      pixels[0] = frame;
      yield pixels;
    }
  }
  const asked = [];
  const detect = async ([frame]) => {
    asked.push(frame);
    return foundAt(frame);
  };
  await examine(frames(), { from: 0, to: 30 }, { size: SIZE, interval: 2, stride: 8, detect });
  return asked.sort((a, b) => a - b);
}

const dogAt = (x) => [{ label: "dog", score: 0.9, x, y: 0, width: 0.05, height: 0.05 }];

test("a fast object is looked for at every interval, a slow one once a stride, and a still one once", async () => {
  expect(await searched({ foundAt: (frame) => dogAt(frame / 50) })).toHaveLength(16);
  expect(await searched({ foundAt: (frame) => dogAt(frame / 5000) })).toEqual([0, 8, 16, 24, 29]);
  expect(await searched({ foundAt: () => dogAt(0), still: true })).toEqual([0]);
});

test("an entrance is narrowed down to the interval, and a cut is looked at from both sides", async () => {
  expect(await searched({ foundAt: (frame) => (frame > 9 ? dogAt(0) : []) })).toEqual([
    0, 8, 10, 12, 16, 24, 29,
  ]);
  const cut = { foundAt: () => [], levelAt: (frame) => (frame < 13 ? 60 : 160) };
  expect(await searched(cut)).toEqual([0, 8, 12, 13, 20, 28, 29]);
});
