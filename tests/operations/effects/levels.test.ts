import { describe, expect, it } from "vitest";
import { colourGap, plainClip } from "../../support/media.ts";
import { framesIn, soundIn, stripOf, tryOn } from "../../support/strips.ts";

const COLOUR = [160, 110, 70];
const window = { start: 0.5, stop: 1.5 };

const clip = await plainClip(COLOUR);

describe("fade", () => {
  it.each([
    ["sqrt", Math.SQRT1_2],
    ["linear", 0.5],
    ["exponential", 0.25],
  ])("follows the %s curve in picture and sound", async (curve, gain) => {
    const strip = await stripOf(clip, [{ op: "fade", mode: "in", duration: 1, curve }]);
    const frames = await framesIn(strip);
    expect(frames[0].centre).toEqual([0, 0, 0]);
    expect(
      colourGap(
        frames[15].centre,
        COLOUR.map((level) => level * gain),
      ),
    ).toBeLessThan(4);
    expect(colourGap(frames[30].centre, COLOUR)).toBeLessThan(3);
    expect((await soundIn(strip)).between(0.475, 0.525).level / 0.3).toBeCloseTo(gain, 1);
  });

  it("ends its window on black, and touches nothing outside it", async () => {
    const strip = await stripOf(clip, [{ op: "fade", mode: "in_out", duration: 0.3, window }]);
    const frames = await framesIn(strip);
    expect([15, 44].map((frame) => frames[frame].mean)).toEqual([0, 0]);
    for (const frame of [14, 30, 45]) expect(colourGap(frames[frame].centre, COLOUR)).toBeLessThan(3);
    expect((await soundIn(strip)).largestStep).toBeLessThan(0.025);
  });
});

describe("volume_adjust", () => {
  it("scales the sound inside its window without a click", async () => {
    const sound = await soundIn(await stripOf(clip, [{ op: "volume_adjust", volume: 0.25, window }]));
    expect(sound.between(0.55, 1.45).level).toBeCloseTo(0.075, 2);
    expect(sound.between(0.1, 0.45).level).toBeCloseTo(0.3, 2);
    expect(sound.between(1.55, 1.9).level).toBeCloseTo(0.3, 2);
    expect(sound.largestStep).toBeLessThan(0.025);
  });

  it("ramps inside both ends", async () => {
    const operation = { op: "volume_adjust", volume: 0, ramp_duration: 0.4, window };
    const sound = await soundIn(await stripOf(clip, [operation]));
    for (const time of [0.6, 1.4]) expect(sound.between(time - 0.01, time + 0.01).level).toBeCloseTo(0.15, 1);
    expect(sound.between(0.91, 1.09).peak).toBe(0);
  });
});

describe("color_adjust", () => {
  it.each([
    [{ brightness: 0.2 }, [211, 161, 121]],
    [{ contrast: 1.5 }, [176, 101, 41]],
    [{ saturation: 0 }, [118, 118, 118]],
    [{ temperature: 1 }, [185, 110, 45]],
    [{ brightness: -0.1, contrast: 2, saturation: 0.5, temperature: -0.4 }, [89, 49, 19]],
  ])("applies %o inside its window", async (fields, expected) => {
    const frames = await framesIn(await stripOf(clip, [{ op: "color_adjust", ...fields, window }]));
    for (const frame of [15, 44]) expect(colourGap(frames[frame].centre, expected)).toBeLessThan(4);
    for (const frame of [14, 45]) expect(colourGap(frames[frame].centre, COLOUR)).toBeLessThan(3);
  });
});

describe("a window", () => {
  it("is clamped to the clip as earlier operations left it", async () => {
    const { repairs } = await tryOn(clip, [
      { op: "speed_change", speed: 2 },
      { op: "color_adjust", window: { start: -1, stop: 2 } },
    ]);
    expect(repairs).toMatchObject([
      { code: "window_negative", field: "window.start", new: 0 },
      { code: "effect_window_exceeds_duration", field: "window.stop", old: 2, new: 1 },
    ]);
  });

  it("is refused if it runs backwards", async () => {
    const { errors } = await tryOn(clip, [{ op: "color_adjust", window: { start: 1, stop: 0.5 } }]);
    expect(errors).toMatchObject([{ code: "window_order", op: "color_adjust" }]);
  });
});
