import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { scratchFolder } from "../support/folders.ts";
import { BT709, make } from "../support/media.ts";

// Footage made of drawn frames: each is a `yuv420p` buffer, and a scene is a function that draws one.

const [WIDTH, HEIGHT] = [256, 144];
const AREA = WIDTH * HEIGHT;

/** A wall of tiles in two sizes, different for each seed, and upright unless given a slant. Returns the view from a position. */
export function scene(seed, slant = 0) {
  const noise = (x, y, layer) =>
    (Math.abs(Math.sin(x * 12.99 + y * 78.23 + layer * 37.7 + seed * 5.1)) * 43758.5) % 1;
  const level = (x, y, layer) => tiles(x + slant * y, y - slant * x, layer);
  const tiles = (x, y, layer) =>
    0.6 * noise(Math.floor(x / 41), Math.floor(y / 29), layer) +
    0.4 * noise(Math.floor(x / 13), Math.floor(y / 11), layer);
  const views = new Map();
  const draw = (left, top) => {
    const frame = Buffer.alloc(AREA * 1.5);
    for (let at = 0; at < AREA; at++)
      frame[at] = 30 + 190 * level(left + (at % WIDTH), top + Math.floor(at / WIDTH), 0);
    for (let at = 0; at < AREA / 2; at++) {
      const [x, y] = [(2 * at) % WIDTH, 2 * Math.floor((2 * at) / WIDTH)];
      frame[AREA + at] = 108 + 40 * level(left + x, top + (y % HEIGHT), y < HEIGHT ? 1 : 2);
    }
    return frame;
  };
  return (left = 0, top = 0) => {
    const key = `${left} ${top}`;
    if (!views.has(key)) views.set(key, draw(left, top));
    return views.get(key);
  };
}

const flat = (luma) => Buffer.alloc(AREA * 1.5, 128).fill(luma, 0, AREA);
export const BLACK = flat(16);
export const WHITE = flat(235);

export function mix(from, to, share) {
  return from.map((level, at) => level + (to[at] - level) * share + 0.5);
}

/** `count` frames, each drawn from its number. */
export function frames(count, draw) {
  return Array.from({ length: count }, (_, number) => draw(number));
}

/** A shot whose camera drifts a pixel a frame. */
export function drifting(seed, count) {
  return frames(count, scene(seed));
}

/** Encodes frames at 30 a second. */
export async function film(parts, options = "", name = "film.mp4") {
  const raw = join(scratchFolder(), "frames");
  await writeFile(raw, parts.flat());
  const input = `-f rawvideo -pix_fmt yuv420p -s ${WIDTH}x${HEIGHT} -r 30 ${BT709} -i`;
  return make(name, input, [raw], `-c:v libx264 -preset ultrafast -crf 18 ${BT709}`, options);
}

/** One frame with a box of another's luma in it. */
export function inset(frame, other, { x, y, width, height }) {
  const result = Buffer.from(frame);
  for (let row = y; row < y + height; row++)
    other.copy(result, row * WIDTH + x, row * WIDTH + x, row * WIDTH + x + width);
  return result;
}

/** One frame up to a column, and another from there on. */
export function split(left, right, column) {
  return right.map((level, at) => ((at < AREA ? at % WIDTH : (2 * at) % WIDTH) < column ? left[at] : level));
}
