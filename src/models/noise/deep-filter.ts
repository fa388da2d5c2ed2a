import { LOOKAHEAD, LOW_BINS, valuesOf } from "./features.ts";
import { FRAME_VALUES } from "./stft.ts";

/** What the model would do to each frame of a spectrum. */
export interface DeepFilter {
  /** One for each band. They apply above the low bins. */
  gains: Float32Array;
  /** For each low bin, a complex weight for that bin in each of `TAPS` frames, of which `LOOKAHEAD` come later. */
  weights: Float32Array;
  /** In dB: how far the speech stands above the noise. */
  snr: Float32Array;
}

const TAPS = 5;

/** What the filter takes out of a spectrum. */
export function noiseIn(spectrum: Float32Array, { gains, weights, snr }: DeepFilter): Float32Array {
  const noise = spectrum.slice();
  scaleBands(
    noise,
    gains.map((gain) => 1 - gain),
  );
  for (let frame = 0; frame < snr.length; frame++) {
    for (let bin = 0, own = frame * FRAME_VALUES; bin < LOW_BINS; bin++, own += 2) {
      let real = spectrum[own] ?? 0;
      let imaginary = spectrum[own + 1] ?? 0;
      for (let tap = 0; tap < TAPS; tap++) {
        const at = own + (tap + LOOKAHEAD - TAPS + 1) * FRAME_VALUES;
        if (at < 0 || at >= spectrum.length) continue;
        const weight = 2 * ((frame * LOW_BINS + bin) * TAPS + tap);
        const a = spectrum[at] ?? 0;
        const b = spectrum[at + 1] ?? 0;
        real -= a * (weights[weight] ?? 0) - b * (weights[weight + 1] ?? 0);
        imaginary -= a * (weights[weight + 1] ?? 0) + b * (weights[weight] ?? 0);
      }
      noise[own] = real;
      noise[own + 1] = imaginary;
    }
  }
  return noise;
}

/** Multiplies each band of each frame, in place. */
export function scaleBands(spectrum: Float32Array, factors: Float32Array): void {
  for (const [index, factor] of factors.entries()) {
    const { from, to } = valuesOf(index);
    for (let at = from; at < to; at++) spectrum[at] = (spectrum[at] ?? 0) * factor;
  }
}
