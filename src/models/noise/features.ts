import { type Range, SAMPLE_RATE } from "../../core/time.ts";
import type { Tensor } from "../onnx/model.ts";
import { BINS, FOURIER_SIZE, FRAME_VALUES } from "./stft.ts";

export const BANDS = 32;
/** The bins up to 4.8 kHz, whose phase the model also sees and repairs. */
export const LOW_BINS = 96;
/** The model judges a frame when it has heard this many more. */
export const LOOKAHEAD = 2;

/** Each feature is relative to its running mean, which forgets in about a second. */
const MEMORY = 0.99;
const MEAN_FRAMES = 100;
const NARROWEST_BAND = 2;

/** The bin at which each band starts, and then their count. Bands are even on the ERB scale, where they can be. */
const BAND_EDGES: readonly number[] = bandEdges();

function bandEdges(): number[] {
  const corner = 24.7 * 9.265;
  const edges = [0];
  for (let band = 1; band < BANDS; band++) {
    const hertz = corner * ((1 + SAMPLE_RATE / 2 / corner) ** (band / BANDS) - 1);
    edges.push(
      Math.max(Math.round((hertz * FOURIER_SIZE) / SAMPLE_RATE), (edges.at(-1) ?? 0) + NARROWEST_BAND),
    );
  }
  return [...edges, BINS];
}

/** The mean power of each band's bins, for each frame. */
export function bandPowers(spectrum: Float32Array): Float32Array {
  return new Float32Array((spectrum.length / FRAME_VALUES) * BANDS).map((_, index) => {
    const { from, to } = valuesOf(index);
    let total = 0;
    for (let at = from; at < to; at++) total += (spectrum[at] ?? 0) ** 2;
    return (2 * total) / (to - from);
  });
}

/** Where a band lies in a spectrum. `index` counts the bands of all the frames. */
export function valuesOf(index: number): Range {
  const start = Math.floor(index / BANDS) * FRAME_VALUES;
  const band = index % BANDS;
  return { from: start + 2 * (BAND_EDGES[band] ?? 0), to: start + 2 * (BAND_EDGES[band + 1] ?? 0) };
}

/** The encoder's inputs for a spectrum at a gain. Row `n` is of frame `n + LOOKAHEAD`, and the last rows are 0. */
export function featuresOf(spectrum: Float32Array, gain: number): Record<"feat_erb" | "feat_spec", Tensor> {
  const frames = spectrum.length / FRAME_VALUES;
  const ahead = spectrum.subarray(LOOKAHEAD * FRAME_VALUES);
  const levels = bandPowers(ahead).map((power) => 10 * Math.log10(gain * gain * power + 1e-10));
  const meanLevels = runningMeans(levels, BANDS);
  const bands = new Float32Array(frames * BANDS);
  bands.set(levels.map((level, at) => (level - (meanLevels[at] ?? 0)) / 40));

  const parts = new Float32Array(2 * frames * LOW_BINS);
  const [reals, imaginaries] = [parts.subarray(0, frames * LOW_BINS), parts.subarray(frames * LOW_BINS)];
  const magnitudes = new Float32Array((ahead.length / FRAME_VALUES) * LOW_BINS);
  for (let start = 0, at = 0; start < ahead.length; start += FRAME_VALUES) {
    for (let bin = 0; bin < LOW_BINS; bin++, at++) {
      const real = gain * (ahead[start + 2 * bin] ?? 0);
      const imaginary = gain * (ahead[start + 2 * bin + 1] ?? 0);
      reals[at] = real;
      imaginaries[at] = imaginary;
      magnitudes[at] = Math.sqrt(real * real + imaginary * imaginary);
    }
  }
  const meanMagnitudes = runningMeans(magnitudes, LOW_BINS);
  for (let at = 0; at < magnitudes.length; at++) {
    const scale = 1 / Math.sqrt((meanMagnitudes[at] ?? 0) + 1e-12);
    reals[at] = (reals[at] ?? 0) * scale;
    imaginaries[at] = (imaginaries[at] ?? 0) * scale;
  }
  return {
    feat_erb: { data: bands, shape: [1, 1, frames, BANDS] },
    feat_spec: { data: parts, shape: [1, 2, frames, LOW_BINS] },
  };
}

/** For each column of some rows. It starts from the mean of the first rows, so that it needs no time to settle. */
function runningMeans(rows: Float32Array, columns: number): Float32Array {
  const means = new Float32Array(rows.length);
  const first = rows.subarray(0, MEAN_FRAMES * columns);
  for (let column = 0; column < columns; column++) {
    let mean = 0;
    for (let at = column; at < first.length; at += columns)
      mean += ((first[at] ?? 0) * columns) / first.length;
    for (let at = column; at < rows.length; at += columns) {
      mean = MEMORY * mean + (1 - MEMORY) * (rows[at] ?? 0);
      means[at] = mean;
    }
  }
  return means;
}
