// Draws fixtures/sample.mp4: three slowly moving landscapes, one for each sentence of fixtures/speech.opus.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import sharp from "sharp";
import { endsSentence, type Word } from "../src/core/speech.ts";
import { findBinaries } from "../src/media/binaries.ts";
import { shippedFile } from "../src/runtime/shipped.ts";

const [WIDTH, HEIGHT, FPS] = [960, 540, 30];

/** A fixed scatter of values from 0 to 1. */
const scatter = (seed: number): number => Math.abs((Math.sin(seed * 12.9898) * 43758.5453) % 1);
const repeat = (count: number, draw: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => draw(index)).join("");

function sky(top: string, bottom: string): string {
  const stops = `<stop stop-color="${top}"/><stop offset=".7" stop-color="${bottom}"/>`;
  return `<linearGradient id="sky" x2="0" y2="1">${stops}</linearGradient><rect width="100%" height="100%" fill="url(#sky)"/>`;
}

function ridge(level: number, fill: string, heightAt: (x: number) => number): string {
  return `<path fill="${fill}" d="M0 ${HEIGHT}${repeat(241, (step) => `L${step * 4} ${level + heightAt(step * 4)}`)}V${HEIGHT}Z"/>`;
}

function mountains(time: number): string {
  const peaks = (x: number): number =>
    55 * Math.abs(Math.sin(x / 130)) + 22 * Math.abs(Math.sin(x / 47)) + 6 * Math.sin(x / 13);
  const ranges = ["#b5567a", "#7d3c6e", "#4b2a5a", "#25183d"].map((fill, depth) =>
    ridge(235 + depth * 62, fill, (x) => peaks(x + depth * 310 + time * (6 + depth * 9))),
  );
  return `${sky("#5b4b9a", "#ffb26b")}<circle cx="640" cy="${235 - time * 9}" r="62" fill="#fff0c2"/>${ranges.join("")}`;
}

function sea(time: number): string {
  const wave = (depth: number, fill: string): string =>
    ridge(
      320 + depth * 50,
      fill,
      (x) => (4 + depth * 4) * Math.sin(x / (35 + depth * 16) + time * 1.5 + depth),
    );
  const clouds = repeat(
    9,
    (n) =>
      `<ellipse cx="${110 + Math.floor(n / 3) * 330 + (n % 3) * 42 + time * 6}" cy="${80 + 50 * scatter(Math.floor(n / 3) + 1) + (n % 2) * 10}" rx="54" ry="21" fill="#fff"/>`,
  );
  const boat = `<g transform="translate(${330 + time * 26} 362) rotate(${3 * Math.sin(time * 2)})"><path d="M-75 -16H80L52 18H-52Z" fill="#d9402b"/><path d="M4 -24V-185L88 -24ZM-6 -24V-150L-66 -24Z" fill="#fffaf0"/></g>`;
  return `${sky("#2f9be0", "#d6f3ff")}${clouds}${wave(0, "#2fb0c9")}${boat}${["#1a92b8", "#0f74a0", "#0a5683"].map((fill, n) => wave(n + 1, fill)).join("")}`;
}

function city(time: number): string {
  const stars = repeat(
    70,
    (n) => `<circle cx="${scatter(n + 1) * WIDTH}" cy="${scatter(n + 99) * 260}" r="1.3" fill="#fff"/>`,
  );
  const tower = (n: number): string => {
    const [x, top] = [n * 84 - time * 18, 190 + scatter(n + 7) * 190];
    const lit = (cell: number): string =>
      scatter(n * 97 + cell) < 0.45
        ? `<rect x="${x + 10 + (cell % 4) * 15}" y="${top + 14 + (cell >> 2) * 22}" width="9" height="12" fill="#ffd66b"/>`
        : "";
    return `<rect x="${x}" y="${top}" width="74" height="400" fill="#10142b"/>${repeat(64, lit)}`;
  };
  return `${sky("#0b1238", "#4a4c9c")}${stars}<circle cx="790" cy="100" r="38" fill="#f4f1de"/>${repeat(14, tower)}`;
}

const { words }: { words: Word[] } = JSON.parse(readFileSync(shippedFile("fixtures/speech.json"), "utf8"));
const ends = words.flatMap((word, index) =>
  endsSentence(word) ? (word.end + (words[index + 1]?.start ?? word.end + 2)) / 2 : [],
);
const folder = mkdtempSync(join(tmpdir(), "sample-"));
let frame = 0;
for (const [index, draw] of [mountains, sea, city].entries()) {
  for (const first = frame; frame < (ends[index] ?? 0) * FPS; frame++) {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}">${draw((frame - first) / FPS)}</svg>`;
    await sharp(Buffer.from(svg))
      .png({ compressionLevel: 1 })
      .toFile(join(folder, `${frame}.png`));
  }
}
const encode = `-vf scale=out_color_matrix=bt709,format=yuv420p -colorspace bt709 -color_primaries bt709 -color_trc bt709
  -c:v libx264 -crf 26 -g ${FPS} -af apad -c:a aac -b:a 64k -t ${frame / FPS} -map_metadata -1 -movflags +faststart`;
const inputs = [
  "-framerate",
  String(FPS),
  "-i",
  join(folder, "%d.png"),
  "-i",
  shippedFile("fixtures/speech.opus"),
];
await execa((await findBinaries()).ffmpeg, [
  "-y",
  ...inputs,
  ...encode.split(/\s+/),
  shippedFile("fixtures/sample.mp4"),
]);
rmSync(folder, { recursive: true });
