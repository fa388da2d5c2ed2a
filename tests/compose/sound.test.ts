import { describe, expect, it, vi } from "vitest";
import { looped } from "../../src/compose/sound/looped.ts";
import { confined, delayed, summed } from "../../src/compose/sound/sound.ts";
import { sourceSound } from "../../src/compose/source-strip.ts";
import { sum } from "../../src/core/numbers.ts";
import { unwatched } from "../../src/core/task.ts";
import { makeRate } from "../../src/core/time.ts";
import { readBlocks } from "../../src/media/run.ts";
import { mix } from "../../src/render/sound/mix.ts";
import { connect } from "../support/client.ts";
import { countFrom, make, numberedClip } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { Samples, soundOf } from "../support/sound.ts";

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

  it("has no gap in a render", async () => {
    const { path } = await open("bed.mp3", TONE, 2);
    const segments = [{ source: await numberedClip({ seconds: 5, size: "32x18", sound: null }) }];
    const music_bed = { source: path, gain: 1, fade_in: 0, fade_out: 0 };
    const sound = await soundOf((await (await connect()).render({ segments, music_bed })).output_path);
    for (const seam of [2, 4]) expect(Math.min(...levelsAround(sound, seam))).toBeGreaterThan(0.44);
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

  it("keep at most 16 running, and decode further ones in bursts, in their right places", async () => {
    const source = await runtime.open(
      await make("ramp.wav", "-f lavfi -i aevalsrc=t/40000:s=8000:d=900 -c:a pcm_f32le"),
    );
    const starts = countFrom(0, 20, 45);
    const sounds = starts.map((second) => delayed(sourceSound(source), -48_000 * second));
    readBlocks.mockClear();
    const { values } = await played(summed(...sounds), 12);
    expect(readBlocks).toHaveBeenCalledTimes(16 + 4 * 2);
    for (const time of [0.5, 9.99, 10.01, 11.5])
      expect(values[Math.round(time * 48_000)]).toBeCloseTo(
        sum(starts.map((start) => (start + time) / 40_000)),
        5,
      );
  });

  it("leave one decoder to short cuts that skip through a file", async () => {
    const source = await runtime.open(await make("long.wav", "-f lavfi -i aevalsrc=1/128:s=8000:d=220"));
    const cuts = countFrom(0, 24).map((n) =>
      confined(delayed(sourceSound(source), 24_000 * n - 48_000 * 8 * n), {
        from: 24_000 * n,
        to: 24_000 * (n + 1),
      }),
    );
    expect(await decodersFor(cuts, 12)).toEqual({ decoders: 1, level: expect.closeTo(1 / 128, 3) });
  });

  it.each([
    [5, 20],
    [20, 10],
  ])("do not take each other's decoders where %s lie %s s apart in one file", async (count, apart) => {
    const source = await runtime.open(await make("long.wav", "-f lavfi -i aevalsrc=1/128:s=8000:d=220"));
    const sounds = countFrom(0, count, apart).map((second) => delayed(sourceSound(source), -48_000 * second));
    const { decoders, level } = await decodersFor(sounds, 9);
    expect(decoders).toBeLessThanOrEqual(count);
    expect(level).toBeCloseTo(count / 128, 3);
  });
});
