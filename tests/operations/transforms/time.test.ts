import { describe, expect, it } from "vitest";
import { countFrom, numberedClip } from "../../support/media.ts";
import { BEEPS } from "../../support/sound.ts";
import { framesIn, numbersIn, soundIn, stripOf, tryOn } from "../../support/strips.ts";

const clip = await numberedClip({ seconds: 2 });

describe("speed_change", () => {
  it("drops frames evenly and keeps the pitch", async () => {
    const strip = await stripOf(clip, [{ op: "speed_change", speed: 2 }]);
    expect(await numbersIn(strip)).toEqual(countFrom(0, 30, 2));
    const sound = (await soundIn(strip)).between(0.1, 0.9);
    expect(sound.pitch).toBeCloseTo(440, -1);
    expect(sound.level).toBeCloseTo(0.3, 1);
    expect(sound.largestStep).toBeLessThan(0.025);
  });

  it("repeats frames, or blends them, in slow motion", async () => {
    const repeated = await stripOf(clip, [{ op: "speed_change", speed: 0.5, interpolate: false }]);
    expect(await numbersIn(repeated)).toEqual(countFrom(0, 120, 0.5).map(Math.floor));
    const blended = await framesIn(await stripOf(clip, [{ op: "speed_change", speed: 0.5 }]));
    expect(blended).toHaveLength(120);
    const lowestBit = blended.slice(0, 3).map((frame) => frame.at(8, 72)[0]);
    expect(lowestBit).toEqual([expect.closeTo(0, -1), expect.closeTo(128, -1), expect.closeTo(255, -1)]);
  });

  it("keeps sound on its frame throughout a ramp", async () => {
    const beeps = await numberedClip({ seconds: 6, sound: BEEPS.replace("0.02", "0.08") });
    const strip = await stripOf(beeps, [
      { op: "speed_change", speed: 0.5, end_speed: 2.5, interpolate: false },
    ]);
    expect(strip.frames).toBe(120);
    const numbers = await numbersIn(strip);
    const seen = countFrom(0, 6, 30).map((frame) => numbers.findIndex((number) => number >= frame) / 30);
    const heard = (await soundIn(strip)).onsets();
    expect(heard).toHaveLength(6);
    for (const [index, time] of heard.entries()) expect(Math.abs(time - seen[index])).toBeLessThan(0.04);
  });

  it("leaves the sound alone when asked", async () => {
    const beeps = await numberedClip({ seconds: 2, sound: BEEPS });
    const strip = await stripOf(beeps, [{ op: "speed_change", speed: 0.5, adjust_audio: false }]);
    expect((await soundIn(strip)).onsets()).toEqual([expect.closeTo(0, 2), expect.closeTo(1, 2)]);
  });
});

describe("freeze_frame", () => {
  it.each([
    ["after", [...countFrom(0, 16), ...countFrom(15, 15, 0), ...countFrom(16, 44)]],
    ["before", [...countFrom(0, 15), ...countFrom(15, 15, 0), ...countFrom(15, 45)]],
    ["replace", [...countFrom(0, 15), ...countFrom(15, 15, 0), ...countFrom(30, 30)]],
  ])("holds a frame in silence: %s", async (position, expected) => {
    const strip = await stripOf(clip, [{ op: "freeze_frame", timestamp: 0.5, duration: 0.5, position }]);
    expect(await numbersIn(strip)).toEqual(expected);
    expect(await numbersIn(strip, { splits: [15, 20, 31] })).toEqual(expected);
    const sound = await soundIn(strip);
    expect(sound.between(0.55, 0.99).peak).toBe(0);
    expect(sound.between(1.1, 1.9).level).toBeCloseTo(0.3, 1);
    expect(sound.largestStep).toBeLessThan(0.025);
  });

  it("moves a timestamp past the end onto the last frame", async () => {
    const { repairs } = await tryOn(clip, [{ op: "freeze_frame", timestamp: 9 }]);
    expect(repairs).toMatchObject([
      { code: "op_timestamp_out_of_range", field: "timestamp", old: 9, new: 1.967 },
    ]);
  });
});

describe("resample_fps", () => {
  it("drops and repeats frames, and leaves the sound as it is", async () => {
    const slower = await stripOf(clip, [{ op: "resample_fps", fps: 10 }]);
    expect(await numbersIn(slower)).toEqual(countFrom(0, 20, 3));
    expect((await soundIn(slower)).values).toEqual((await soundIn(await stripOf(clip))).values);
    const faster = await stripOf(clip, [{ op: "resample_fps", fps: 60 }]);
    expect(await numbersIn(faster)).toEqual(countFrom(0, 120, 0.5).map(Math.floor));
  });
});
