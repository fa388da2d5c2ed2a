import fc from "fast-check";
import { expect, test } from "vitest";
import { areaOf, inPixelsOf } from "../../../src/core/geometry.ts";
import { unwatched } from "../../../src/core/task.ts";
import { whereChanged } from "../../../src/operations/tracking/where-changed.ts";

const SIZE = { width: 650, height: 362 };
const [GROUND, SIDE] = [100, 10];

function pictureWith(squares, level = 200) {
  const pixels = new Uint8Array(1.5 * areaOf(SIZE)).fill(GROUND);
  for (const { x, y } of squares) {
    for (let row = y; row < y + SIDE; row++)
      pixels.fill(level, row * SIZE.width + x, row * SIZE.width + x + SIDE);
  }
  return { size: SIZE, pixels };
}

/** Finds the top left corner of whatever is lighter than the ground by 5 levels, even if an edge cuts it. */
function squareFinder() {
  const shown = [];
  const detect = whereChanged(async ({ size: { width, height }, pixels }) => {
    shown.push(width * height);
    const isLight = (x, y) => x >= 0 && y >= 0 && pixels[y * width + x] >= GROUND + 5;
    const found = [];
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        if (!isLight(x, y) || isLight(x - 1, y) || isLight(x, y - 1)) continue;
        const box = { x: x / width, y: y / height, width: SIDE / width, height: SIDE / height };
        found.push({ label: "square", score: 1, ...box });
      }
    }
    return found;
  });
  const cornersIn = async (picture) =>
    (await detect(picture, unwatched()))
      .map((square) => inPixelsOf(square, SIZE))
      .map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }))
      .sort((a, b) => a.x - b.x);
  return { shown, cornersIn };
}

test("it finds what a search of each whole picture would, as things come, move, rest and go", async () => {
  // Each of ten squares keeps to a column of its own.
  const place = fc.option(fc.record({ x: fc.nat(50), y: fc.nat(SIZE.height - SIDE) }));
  const moves = fc.array(fc.array(fc.tuple(fc.nat(9), place), { maxLength: 4 }), { minLength: 6 });
  const property = fc.asyncProperty(moves, async (pictures) => {
    const { cornersIn } = squareFinder();
    const places = Array(10).fill(null);
    for (const changes of pictures) {
      for (const [column, to] of changes) places[column] = to && { x: 65 * column + to.x, y: to.y };
      const squares = places.filter(Boolean);
      expect(await cornersIn(pictureWith(squares))).toEqual(squares);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("only the surroundings of a change are searched, and a slow change adds up", async () => {
  const { shown, cornersIn } = squareFinder();
  const square = { x: 301, y: 171 };
  const counts = [];
  for (let level = GROUND; level < GROUND + 8; level++)
    counts.push((await cornersIn(pictureWith([square], level))).length);
  expect(counts).toEqual([0, 0, 0, 0, 0, 1, 1, 1]);
  expect(shown).toEqual([areaOf(SIZE), 160 * 160]);
});
