import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { scratchFolder } from "../../support/folders.ts";
import { countFrom } from "../../support/media.ts";
import { framesIn, stripOf } from "../../support/strips.ts";

/** A PNG whose pixel at x, y is `colourAt(x, y)`: a grey level, or RGB with perhaps alpha. */
export async function drawn(width, height, colourAt) {
  const bytes = countFrom(0, width * height).flatMap((index) => {
    const colour = colourAt(index % width, Math.floor(index / width));
    const [red, green = red, blue = red, alpha = 255] = [colour].flat();
    return [red, green, blue, alpha].map(Math.round);
  });
  const path = join(scratchFolder(), "drawn.png");
  await sharp(Buffer.from(bytes), { raw: { width, height, channels: 4 } }).toFile(path);
  return path;
}

export async function written(name, text) {
  const path = join(scratchFolder(), name);
  await writeFile(path, text);
  return path;
}

/** A still that lasts `frames` frames at 30 a second, after some operations. */
export function stillWith(path, frames, ...operations) {
  const hold = { op: "freeze_frame", timestamp: 0, duration: (frames - 1) / 30 };
  return stripOf(path, [...(frames > 1 ? [hold] : []), ...operations]);
}

export async function framesWith(path, frames, ...operations) {
  return framesIn(await stillWith(path, frames, ...operations));
}

export async function frameWith(path, ...operations) {
  return (await framesWith(path, 1, ...operations))[0];
}

export function rowOf(frame, y, channel = 1) {
  return countFrom(0, frame.width).map((x) => frame.at(x, y)[channel]);
}

export function columnOf(frame, x, channel = 1) {
  return countFrom(0, frame.height).map((y) => frame.at(x, y)[channel]);
}

/** A soft light on black, centred `x`, `y` from the picture's corner. Its place can be measured finely. */
export function spotAt(x, y, sigma) {
  return (column, row) =>
    230 * Math.exp(-(Math.hypot(column + 0.5 - x, row + 0.5 - y) ** 2) / (2 * sigma ** 2));
}

/** The centre and the standard deviation of the light in a frame. */
export function spotIn(frame, channel = 1) {
  const total = (weigh) => {
    let sum = 0;
    for (let y = 0; y < frame.height; y++) {
      for (let x = 0; x < frame.width; x++) sum += frame.at(x, y)[channel] * weigh(x + 0.5, y + 0.5);
    }
    return sum;
  };
  const light = total(() => 1);
  const [x, y] = [total((x) => x) / light, total((_, y) => y) / light];
  const spreadX = Math.sqrt(total((column) => (column - x) ** 2) / light);
  return { x, y, spreadX, spreadY: Math.sqrt(total((_, row) => (row - y) ** 2) / light) };
}
