import FFT from "fft.js";
import { decibels, quantile, sum } from "../../core/numbers.ts";
import { eachFrame, SAMPLE_RATE } from "../../core/time.ts";
import { CHANNELS } from "../../media/pcm-reader.ts";

const FOURIER_SIZE = 2048;
/** 32 ms, every 10 ms. */
const WINDOW = 1536;
const STEP = 480;
const BANDS = 24;
const HERTZ = { low: 80, high: 7000 };
/** Further coefficients follow the pitch, which changes from take to take. */
const COEFFICIENTS = 12;

// In dB.
/** Frames this far below the loud ones tell more of the room than of the voice. */
const FAINTEST_FRAME = 20;
const FAINTEST_BAND = 55;

const HANN = Float32Array.from({ length: WINDOW }, (_, at) => Math.sin((Math.PI * at) / WINDOW) ** 2);
/** The bins between which the bands lie, evenly spaced on the mel scale. */
const EDGES = eachFrame({ from: 0, to: BANDS + 1 }, (edge) => {
  const [low, high] = [1 + HERTZ.low / 700, 1 + HERTZ.high / 700];
  return Math.round((700 * (low * (high / low) ** (edge / BANDS) - 1) * FOURIER_SIZE) / SAMPLE_RATE);
});
const COSINES = eachFrame({ from: 1, to: COEFFICIENTS + 1 }, (order) =>
  eachFrame({ from: 0, to: BANDS }, (band) => Math.cos((Math.PI * order * (band + 0.5)) / BANDS)),
);

/** The mel-frequency cepstral coefficients of the louder frames of some stereo sounds. Their level plays no part. */
export function cepstraOf(sounds: readonly Float32Array[]): number[][] {
  const frames = sounds.flatMap(bandPowers);
  const levels = frames.map((bands) => decibels(sum(bands)));
  const faintest = quantile(levels, 0.95) - FAINTEST_FRAME;
  return frames
    .filter((_, at) => (levels[at] ?? 0) > faintest)
    .map((powers) => {
      const floor = decibels(Math.max(...powers)) - FAINTEST_BAND;
      const bands = powers.map((power) => Math.max(decibels(power), floor));
      return COSINES.map((cosine) => sum(bands.map((level, band) => level * (cosine[band] ?? 0))));
    });
}

function bandPowers(stereo: Float32Array): number[][] {
  const fourier = new FFT(FOURIER_SIZE);
  const [tapered, spectrum] = [new Float64Array(FOURIER_SIZE), new Float64Array(2 * FOURIER_SIZE)];
  const count = Math.max(Math.floor((stereo.length / CHANNELS - WINDOW) / STEP) + 1, 0);
  return eachFrame({ from: 0, to: count }, (frame) => {
    for (let at = 0, index = frame * STEP * CHANNELS; at < WINDOW; at++, index += CHANNELS)
      tapered[at] = (HANN[at] ?? 0) * ((stereo[index] ?? 0) + (stereo[index + 1] ?? 0));
    fourier.realTransform(spectrum, tapered);
    return EDGES.slice(1).map((end, band) => {
      let power = 0;
      for (let part = 2 * (EDGES[band] ?? 0); part < 2 * end; part++) power += (spectrum[part] ?? 0) ** 2;
      return power;
    });
  });
}
