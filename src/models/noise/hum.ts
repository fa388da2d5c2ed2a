import FFT from "fft.js";
import { sum } from "../../core/numbers.ts";
import { eachFrame, SAMPLE_RATE } from "../../core/time.ts";

// Mains hum is a few steady sines. Each is measured where little else sounds near it, and then subtracted, also
// from under the voice. A notch filter would take a slice of the voice with it.

const MAINS_HERTZ = [50, 60];
/** How far the mains may be off, and how finely that is searched. */
const DRIFT = { hertz: 0.24, step: 0.008 };
const HARMONICS = { searched: 8, removed: 40 };

const WINDOW = 8192;
const HOP = WINDOW / 2;
const BIN_HERTZ = SAMPLE_RATE / WINDOW;
const HANN = Float64Array.from({ length: WINDOW }, (_, at) => Math.sin((Math.PI * at) / WINDOW) ** 2);
/** The bins this far from a harmonic's lie between it and the next. */
const BETWEEN = [-4, -3, 3, 4];
/** A harmonic's level and phase are followed over this many frames on each side: about a second. */
const REACH = 12;

// Coherence is about 1 for noise and speech, and grows with the number of frames for a steady sine.
const CHANCE_COHERENCE = 3;
const LEAST_HUM_COHERENCE = 12;

/** A sine's amplitude and phase, relative to the first sample. */
interface Phasor {
  real: number;
  imaginary: number;
}

/** Its weight is low if there is other sound near it. */
interface Reading extends Phasor {
  weight: number;
}

/** The same samples if they have no hum. */
export function withoutHum(samples: Float32Array): Float32Array {
  const spectra = spectraOf(samples);
  const mains = findMains(spectra);
  if (mains === undefined) return samples;
  const result = samples.slice();
  for (let harmonic = 1; harmonic <= HARMONICS.removed; harmonic++) {
    const readings = readingsAt(spectra, harmonic * mains);
    const means = readings.map((_, frame) =>
      meanOf(readings.slice(Math.max(0, frame - REACH), frame + REACH + 1)),
    );
    if (sum(means.map(({ coherence }) => coherence)) < CHANCE_COHERENCE * means.length) continue;
    subtract(result, harmonic * mains, means);
  }
  return result;
}

/** The low bins of each frame. Frame `n` is centred on sample `(n + 1) * HOP`. */
function spectraOf(samples: Float32Array): Float64Array[] {
  const fourier = new FFT(WINDOW);
  const [tapered, spectrum] = [new Float64Array(WINDOW), new Float64Array(2 * WINDOW)];
  const bins = Math.ceil(((HARMONICS.removed + 1) * Math.max(...MAINS_HERTZ)) / BIN_HERTZ);
  return eachFrame({ from: 1, to: Math.max(1, Math.floor(samples.length / HOP)) }, (centre) => {
    for (let at = 0; at < WINDOW; at++)
      tapered[at] = (samples[(centre - 1) * HOP + at] ?? 0) * (HANN[at] ?? 0);
    fourier.realTransform(spectrum, tapered);
    return spectrum.slice(0, 2 * bins);
  });
}

function findMains(spectra: readonly Float64Array[]): number | undefined {
  let best: { hertz?: number; score: number } = { score: LEAST_HUM_COHERENCE };
  for (const nominal of MAINS_HERTZ) {
    for (let hertz = nominal - DRIFT.hertz; hertz <= nominal + DRIFT.hertz; hertz += DRIFT.step) {
      const beyondChance = (harmonic: number): number =>
        Math.max(0, meanOf(readingsAt(spectra, harmonic * hertz)).coherence - CHANCE_COHERENCE);
      const score = sum(eachFrame({ from: 1, to: HARMONICS.searched + 1 }, beyondChance));
      if (score > best.score) best = { hertz, score };
    }
  }
  return best.hertz;
}

/** What each frame says of a sine of this frequency. */
function readingsAt(spectra: readonly Float64Array[], hertz: number): Reading[] {
  const bin = Math.round(hertz / BIN_HERTZ);
  const offset = Math.PI * (hertz / BIN_HERTZ - bin);
  // The Hann window's response at that offset. An odd bin has the opposite sign at the frame's centre.
  const response = (offset === 0 ? 1 : Math.sin(offset) / offset) / (1 - (offset / Math.PI) ** 2);
  const scale = (bin % 2 === 0 ? 4 : -4) / WINDOW / response;
  return spectra.map((spectrum, frame) => {
    let beside = 0;
    for (const away of BETWEEN) beside += powerAt(spectrum, bin + away);
    const phase = (2 * Math.PI * hertz * (frame + 1) * HOP) / SAMPLE_RATE;
    const a = (spectrum[2 * bin] ?? 0) * scale;
    const b = (spectrum[2 * bin + 1] ?? 0) * scale;
    const cos = Math.cos(phase);
    const sin = Math.sin(phase);
    // Digital silence says nothing, and a reading's own power keeps any one frame from deciding.
    const weight = beside > 0 ? 1 / (beside + powerAt(spectrum, bin) / 30) : 0;
    return { real: a * cos + b * sin, imaginary: b * cos - a * sin, weight };
  });
}

function powerAt(spectrum: Float64Array, bin: number): number {
  return (spectrum[2 * bin] ?? 0) ** 2 + (spectrum[2 * bin + 1] ?? 0) ** 2;
}

function meanOf(readings: readonly Reading[]): Phasor & { coherence: number } {
  let [real, imaginary, weights, incoherent] = [0, 0, 1e-30, 1e-30];
  for (const reading of readings) {
    const { weight } = reading;
    real += weight * reading.real;
    imaginary += weight * reading.imaginary;
    weights += weight;
    incoherent += weight ** 2 * (reading.real ** 2 + reading.imaginary ** 2);
  }
  return {
    real: real / weights,
    imaginary: imaginary / weights,
    coherence: (real ** 2 + imaginary ** 2) / incoherent,
  };
}

/** Takes a sine from the samples. It glides from each frame's phasor to the next. */
function subtract(samples: Float32Array, hertz: number, phasors: readonly Phasor[]): void {
  const step = (2 * Math.PI * hertz) / SAMPLE_RATE;
  const [stepCos, stepSin] = [Math.cos(step), Math.sin(step)];
  let [cos, sin] = [1, 0];
  for (let start = 0, frame = -1; start < samples.length; start += HOP, frame++) {
    const from = phasors[frame] ?? phasors.at(frame < 0 ? 0 : -1);
    const to = phasors[frame + 1] ?? from;
    if (!from || !to) return;
    for (let at = start; at < Math.min(samples.length, start + HOP); at++) {
      const share = (at - start) / HOP;
      const real = from.real + share * (to.real - from.real);
      const imaginary = from.imaginary + share * (to.imaginary - from.imaginary);
      samples[at] = (samples[at] ?? 0) - (real * cos - imaginary * sin);
      const nextCos = cos * stepCos - sin * stepSin;
      sin = sin * stepCos + cos * stepSin;
      cos = nextCos;
    }
  }
}
