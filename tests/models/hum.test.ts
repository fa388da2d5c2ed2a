import { expect, test } from "vitest";
import { readSamples, siSdr } from "../../bench/voice-measures.ts";
import { withoutHum } from "../../src/models/noise/hum.ts";
import { spokenFixture } from "../support/speech.ts";

const speech = (await readSamples(spokenFixture("speech").file)).subarray(0, 10 * 48_000);

test.each([
  [50, 1, 0],
  [60, 6, 0],
  [49.9, 25, 0.001],
])(
  "hum at %f Hz with %i harmonics, drifting by %f Hz a second, is taken from under speech",
  (hertz, harmonics, drift) => {
    const humming = speech.map((sample, at) => {
      const seconds = at / 48_000;
      const phase = 2 * Math.PI * (hertz + (drift * seconds) / 2) * seconds;
      let hum = 0;
      for (let harmonic = 1; harmonic <= harmonics; harmonic++)
        hum += Math.sin(harmonic * (phase + 1)) / harmonic;
      return sample + 0.05 * hum;
    });
    expect(siSdr(humming, speech)).toBeLessThan(15);
    expect(siSdr(withoutHum(humming), speech)).toBeGreaterThan(35);
  },
);

test("speech without hum comes to no harm", () => {
  expect(siSdr(withoutHum(speech), speech)).toBeGreaterThan(40);
});

test.each([96_000, 5])("%i samples of silence stay silent", (length) => {
  expect(withoutHum(new Float32Array(length)).every((sample) => sample === 0)).toBe(true);
});
