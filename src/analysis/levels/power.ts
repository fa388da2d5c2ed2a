import { type Range, SAMPLE_RATE } from "../../core/time.ts";
import { CHANNELS, PcmReader } from "../../media/pcm-reader.ts";
import { TICKS_PER_SECOND } from "../../models/speech/ticks.ts";

export const SAMPLES_PER_TICK = SAMPLE_RATE / TICKS_PER_SECOND;

/** b0, b1, b2, a1 and a2. */
type Terms = readonly [number, number, number, number, number];

// The two filters of ITU-R BS.1770's K-weighting, at 48 kHz.
const HIGH_PASS: Terms = [1, -2, 1, -1.99004745483398, 0.99007225036621];
const HIGH_SHELF: Terms = [
  1.53512485958697, -2.69169618940638, 1.19839281085285, -1.69065929318241, 0.73248077421585,
];

/**
 * The power of each tick of a stereo sound. A loudness meter and a level meter differ by up to 4 dB on a bright
 * voice, and this lies halfway between them, so that voices which match by it are close on both.
 */
export async function weightedPower(
  read: (reader: PcmReader, range: Range) => Promise<Float32Array>,
  ticks: number,
  signal: AbortSignal,
): Promise<Float32Array> {
  const power = new Float32Array(ticks);
  const highPass = [new Biquad(HIGH_PASS, 0), new Biquad(HIGH_PASS, 1)];
  const highShelf = [new Biquad(HIGH_SHELF, 0), new Biquad(HIGH_SHELF, 1)];
  const reader = new PcmReader(signal);
  try {
    for (let first = 0; first < ticks; first += TICKS_PER_SECOND) {
      const last = Math.min(ticks, first + TICKS_PER_SECOND);
      const samples = await read(reader, { from: first * SAMPLES_PER_TICK, to: last * SAMPLES_PER_TICK });
      await reader.closeIdle();
      const flat = powersAfter(highPass, samples);
      const weighted = powersAfter(highShelf, samples);
      power.set(
        flat.map((value, tick) => Math.sqrt(value * (weighted[tick] ?? 0))),
        first,
      );
    }
  } finally {
    await reader.close();
  }
  return power;
}

/** Filters some samples in place, and gives the power of each of their ticks. */
function powersAfter(filters: readonly Biquad[], samples: Float32Array): Float32Array {
  for (const filter of filters) filter.run(samples);
  const values = SAMPLES_PER_TICK * CHANNELS;
  return new Float32Array(samples.length / values).map((_, tick) => {
    let total = 0;
    for (let at = tick * values; at < (tick + 1) * values; at++) total += (samples[at] ?? 0) ** 2;
    return total / SAMPLES_PER_TICK;
  });
}

/** Filters one channel of interleaved samples in place, block after block. */
class Biquad {
  readonly #terms: Terms;
  readonly #channel: number;
  #state: [number, number] = [0, 0];

  constructor(terms: Terms, channel: number) {
    this.#terms = terms;
    this.#channel = channel;
  }

  run(samples: Float32Array): void {
    const [b0, b1, b2, a1, a2] = this.#terms;
    let [first, second] = this.#state;
    for (let at = this.#channel; at < samples.length; at += CHANNELS) {
      const input = samples[at] ?? 0;
      // The tiny term keeps the filter out of denormal numbers, which are slow.
      const output = b0 * input + first + 1e-18;
      first = b1 * input - a1 * output + second;
      second = b2 * input - a2 * output;
      samples[at] = output;
    }
    this.#state = [first, second];
  }
}
