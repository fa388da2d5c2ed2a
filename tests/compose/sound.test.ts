import { describe, expect, it, vi } from "vitest";
import { looped } from "../../src/compose/sound/looped.ts";
import { delayed, summed } from "../../src/compose/sound/sound.ts";
import { sourceSound } from "../../src/compose/source-strip.ts";
import { unwatched } from "../../src/core/task.ts";
import { makeRate } from "../../src/core/time.ts";
import { readBlocks } from "../../src/media/run.ts";
import { mix } from "../../src/render/sound/mix.ts";
import { countFrom, make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { Samples } from "../support/sound.ts";

vi.mock("../../src/media/run.ts", { spy: true });

const runtime = testRuntime();

async function open(name, wave, seconds, options = "") {
  return runtime.open(await make(name, "-f lavfi -i", [`aevalsrc='${wave}':s=44100:d=${seconds}`], options));
}

/** The left channel, mixed block by block as a render does. */
async function played(sound, seconds) {
  const strip = { sound, frames: seconds, rate: makeRate(1) };
  const blocks = [];
  for await (const block of mix(strip, { silences: [], peak: 0 }, unwatched())) blocks.push(block);
  const stereo = new Float32Array(Uint8Array.from(Buffer.concat(blocks)).buffer);
  return new Samples(stereo.filter((_, index) => index % 2 === 0));
}

/** The level of each period of a 220 Hz tone around a moment. */
const levelsAround = (sound, time) =>
  countFrom(time - 0.1, 200, 0.001).map((start) => sound.between(start, start + 1 / 220).level);

describe("a looped bed", () => {
  const TONE = "0.5*cos(2*PI*220*t)";

  it.each(["mp3", "m4a", "opus", "ogg", "flac", "wav"])(
    "repeats a seamless %s without a gap or a click",
    async (suffix) => {
      const sound = await played(looped(await open(`bed.${suffix}`, TONE, 2)), 7);
      for (const seam of [2, 4, 6]) {
        expect(Math.min(...levelsAround(sound, seam))).toBeGreaterThan(0.44);
        expect(sound.between(seam - 0.1, seam + 0.1).largestStep).toBeLessThan(0.03);
      }
      expect(sound.between(6.5, 6.6).values).toEqual(sound.between(2.5, 2.6).values);
    },
  );

  it.each([
    ["bed.aac", ""],
    ["bed.mp3", "-write_xing 0"],
  ])("leaves out the padding that %s does not declare", async (name, options) => {
    const sound = await played(looped(await open(name, TONE, 2, options)), 5);
    expect(sound.between(0.1, 4.9).onsets(0.2, 0.007)).toHaveLength(1);
  });

  it("keeps a rest at the end, and so the beat", async () => {
    const sound = await played(looped(await open("beat.mp3", `${TONE}*lt(mod(t,0.5),0.46)`, 1)), 4);
    expect(sound.onsets(0.2, 0.02).map((time) => Math.round(time * 200) / 200)).toEqual(countFrom(0, 8, 0.5));
  });

  it("does not click where a sound was not made to loop", async () => {
    const sound = await played(looped(await open("cut.wav", "0.8*cos(2*PI*50*t)", 1.01)), 3);
    expect(sound.largestStep).toBeLessThan(0.015);
  });
});

describe("sounds that play at once", () => {
  async function decodersFor(sounds, seconds) {
    readBlocks.mockClear();
    const sound = await played(summed(...sounds), seconds);
    return { decoders: readBlocks.mock.calls.length, level: sound.between(seconds - 1, seconds - 0.5).peak };
  }

  it("start one decoder each", async () => {
    const sources = await Promise.all(countFrom(1, 5).map((n) => open("a.wav", `${n}/100`, 20)));
    expect(await decodersFor(sources.map(sourceSound), 20)).toEqual({
      decoders: 5,
      level: expect.closeTo(0.15, 3),
    });
  });

  it("do so even if 60 of them are parts of one file", async () => {
    const source = await open("long.wav", "1/128", 605, "-ar 8000");
    const sounds = countFrom(0, 60, 10).map((second) => delayed(sourceSound(source), -48_000 * second));
    const { decoders, level } = await decodersFor(sounds, 8);
    expect(decoders).toBeLessThanOrEqual(60);
    expect(level).toBeCloseTo(60 / 128, 3);
  });
});
