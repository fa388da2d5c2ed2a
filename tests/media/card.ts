import { describe, expect, test } from "vitest";
import { once } from "../../src/core/memo.ts";
import { fpsOf, SAMPLE_RATE, toFrames } from "../../src/core/time.ts";
import { filter } from "../../src/media/filter.ts";
import { rawFrames } from "../../src/media/frames.ts";
import { Graph } from "../../src/media/graph.ts";
import { PcmReader } from "../../src/media/pcm-reader.ts";
import { connect } from "../support/client.ts";
import { scratchFolder } from "../support/folders.ts";
import { BT709, colourGap, countFrom, Frame, framesOf, make, numberedSource } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { Samples, soundOf } from "../support/sound.ts";

// Every kind of file is made from one test card, and must come out as that card again. Its frames show
// their numbers above four colour patches, so a wrong frame, a turn, a mirror or a tint all show.

export const CARD = { width: 128, height: 64 };
export const PATCHES = [
  [200, 40, 40],
  [40, 180, 60],
  [50, 70, 200],
  [128, 128, 128],
];
/** Not a second apart, so that sound which is whole seconds out shows too. */
export const BEEP_TIMES = [0.5, 1.6, 2.7, 3.8, 4.9];
const [SECONDS, FPS] = [6, 25];

export const cardFile = once(() => {
  const patches = PATCHES.map(
    (colour) => `color=0x${Buffer.from(colour).toString("hex")}:s=32x16,format=gbrp`,
  );
  const graph = [
    `${numberedSource({ seconds: SECONDS, fps: FPS, size: "128x48" })},format=gbrp[numbers]`,
    ...patches.map((patch, index) => `${patch}[p${index}]`),
    "[p0][p1][p2][p3]hstack=4[patches];[numbers][patches]vstack=shortest=1",
    `aevalsrc='0.6*sin(2*PI*1000*t)*gte(t,0.5)*lt(mod(t-0.5,1.1),0.04)':s=48000:d=${SECONDS}`,
  ];
  return make("card.nut", "-filter_complex", [graph.join(";")], "-c:v rawvideo -c:a pcm_s16le");
});

/** Filters from the card's RGB to a stored format. */
export function yuv(matrix = "bt709", format = "yuv420p", range = "tv") {
  return `scale=out_color_matrix=${matrix}:out_range=${range}:flags=accurate_rnd+full_chroma_int,format=${format}`;
}

export const TAGGED = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709";

export const X264 = "-c:v libx264 -preset veryfast -crf 8 -g 25 -bf 2 -sc_threshold 0 -b_strategy 0";

/** The card in a file. `before` filters its RGB frames. By default it is H.264 in BT.709. */
export async function card(
  name,
  args = "",
  { before = "null", stored = `${yuv()},${TAGGED}`, codec = `${X264} ${BT709}` } = {},
) {
  return make(name, "-i", [await cardFile()], "-vf", [`${before},${stored}`], codec, args);
}

export const runtime = testRuntime();
export const server = once(connect);

function patchesOf(frame) {
  return PATCHES.map((_, index) => frame.at(((index + 0.5) * frame.width) / 4, frame.height * 0.9));
}

export function expectPatches(frame, levels = 3, patches = PATCHES) {
  const found = patchesOf(frame);
  const gap = Math.max(...patches.map((patch, index) => colourGap(patch, found[index])));
  expect(gap, `patches are ${found.join(" / ")}`).toBeLessThanOrEqual(levels);
}

/** Ranges of a source's frames through the input chain. Ranges over 2 s apart are each reached by a seek. */
export async function framesAt(source, ranges, size = source.picture.size) {
  const graph = new Graph();
  const pads = ranges.map((range) => graph.read(source, range, { size }));
  const pad = graph.chain(pads, filter("concat", { n: pads.length }));
  const options = { folder: scratchFolder(), signal: AbortSignal.timeout(170_000) };
  const frames = [];
  for await (const data of rawFrames({ graph, pad, size }, "rgb24", options))
    frames.push(new Frame(data, size));
  return frames;
}

/** The left channel from a time on. */
export async function soundFrom(source, start) {
  const reader = new PcmReader(AbortSignal.timeout(170_000));
  const range = { from: start * SAMPLE_RATE, to: Math.round(source.duration * SAMPLE_RATE) };
  const stereo = await reader.read(source, range).finally(() => reader.close());
  return new Samples(stereo.filter((_, index) => index % 2 === 0));
}

export function expectBeeps(sound, start, beeps, slack = 0.005) {
  const wanted = beeps.filter((time) => time >= start && time < start + sound.seconds);
  const heard = sound.onsets(0.1, 0.1).map((time) => time + start);
  const nearest = heard.map((time) => wanted.find((beep) => Math.abs(beep - time) <= slack) ?? time);
  expect(nearest).toEqual(wanted);
}

const AS_THE_CARD = {
  size: CARD,
  duration: SECONDS,
  fps: FPS,
  /** The number that is on screen during a 25th of a second. */
  shows: (frame) => frame,
  /** Null for a file without sound. */
  beeps: BEEP_TIMES,
  /** Whether a render must copy whole GOPs of it. */
  copies: false,
};

/** Tests kinds of file, each with a `make` and whatever it has that differs from `AS_THE_CARD`. */
export function testKinds(title, described) {
  const kinds = Object.entries(described).map(([name, kind]) => ({
    ...AS_THE_CARD,
    ...kind,
    name,
    path: once(kind.make),
  }));
  describe.concurrent(title, () => {
    for (const kind of kinds) test(kind.name, () => checkSource(kind));
    test("all render in one programme", async () => checkRender(kinds, 3.2, 4));
    for (const kind of kinds.filter(({ copies }) => copies)) {
      test(`${kind.name}, copied in whole GOPs`, async () => {
        const { frames_copied } = await checkRender([kind], 1.2, 5.2);
        expect(frames_copied).toBeGreaterThan(0);
      });
    }
  });
}

async function checkSource(kind) {
  const source = await runtime.open(await kind.path());
  expect(source.picture.size).toEqual(kind.size);
  expect(fpsOf(source.rate)).toBeCloseTo(kind.fps, 2);
  expect(source.duration).toBeCloseTo(kind.duration, 2);
  const middle = toFrames(source.duration * 0.52, source.rate);
  const starts = [0, middle, source.frames - 4];
  const frames = await framesAt(
    source,
    starts.map((from) => ({ from, to: from + 4 })),
  );
  const wanted = starts.flatMap((from) => countFrom(from, 4));
  expect(frames.map((frame) => frame.number)).toEqual(
    wanted.map((frame) => kind.shows(Math.floor(((frame + 0.49) * FPS) / kind.fps))),
  );
  expectPatches(frames[5], kind.levels, kind.patches);
  await kind.also?.(source, frames[5]);
  expect(source.sound !== null).toBe(kind.beeps !== null);
  if (!kind.beeps) return;
  for (const start of [0, 4]) expectBeeps(await soundFrom(source, start), start, kind.beeps, kind.slack);
}

async function checkRender(kinds, start, end) {
  const segments = await Promise.all(kinds.map(async (kind) => ({ source: await kind.path(), start, end })));
  // The patches are one macroblock high, so at a lower quality the encoder's noise would hide a tint.
  const asked = { ...CARD, fps: FPS, quality: "high" };
  const { output_path, output } = await (await server()).render({ segments, output: asked });
  const [frames, sound] = await Promise.all([framesOf(output_path), soundOf(output_path)]);
  const length = Math.round((end - start) * FPS);
  expect(frames).toHaveLength(kinds.length * length);
  const faults = kinds.flatMap((kind, index) => {
    const own = frames.slice(index * length, (index + 1) * length);
    try {
      expect(own.map((frame) => frame.number)).toEqual(
        countFrom(Math.round(start * FPS), length).map(kind.shows),
      );
      expectPatches(own[length >> 1], kind.levels, kind.patches);
      const heard = sound.between((index * length) / FPS, ((index + 1) * length) / FPS);
      expectBeeps(heard, start, kind.beeps ?? [], kind.slack);
      return [];
    } catch (error) {
      return `${kind.name}: ${error.message} (${error.actual})`;
    }
  });
  expect(faults).toEqual([]);
  return output;
}
