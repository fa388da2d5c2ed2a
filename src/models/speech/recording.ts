import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import type { Range } from "../../core/time.ts";
import { HighPass } from "./high-pass.ts";
import { TICK_SAMPLES, WINDOW_TICKS } from "./ticks.ts";

const SAMPLE_BYTES = Int16Array.BYTES_PER_ELEMENT;
const FULL_SCALE = 32_768;

const DIGITAL_SILENCE = 1e-10;

/** A file of 16 kHz mono s16le samples. Only its loudness is held in memory. */
export class Recording {
  /** Each tick's mean square, where full scale is 1. */
  readonly power: Float32Array;
  readonly #file: number;
  readonly #buffer = new Int16Array(WINDOW_TICKS * TICK_SAMPLES);

  constructor(pcmFile: string) {
    this.#file = openSync(pcmFile, "r");
    this.power = new Float32Array(Math.floor(fstatSync(this.#file).size / SAMPLE_BYTES / TICK_SAMPLES));
    const filter = new HighPass();
    for (let from = 0; from < this.power.length; from += WINDOW_TICKS) {
      const to = Math.min(from + WINDOW_TICKS, this.power.length);
      const samples = this.#read({ from, to });
      for (let tick = from, at = 0; tick < to; tick++) {
        let energy = 0;
        for (const stop = at + TICK_SAMPLES; at < stop; at++) energy += filter.next(samples[at] ?? 0) ** 2;
        this.power[tick] = energy / TICK_SAMPLES / FULL_SCALE ** 2;
      }
    }
  }

  /** The samples of a range no longer than a window, from -1 to 1. */
  sound(range: Range): Float32Array {
    const samples = new Float32Array(this.#read(range));
    for (let at = 0; at < samples.length; at++) samples[at] = (samples[at] ?? 0) / FULL_SCALE;
    return samples;
  }

  close(): void {
    closeSync(this.#file);
  }

  #read({ from, to }: Range): Int16Array {
    const samples = this.#buffer.subarray(0, (to - from) * TICK_SAMPLES);
    readSync(this.#file, samples, 0, samples.byteLength, from * TICK_SAMPLES * SAMPLE_BYTES);
    return samples;
  }
}

/** The level of a range in dB, where full scale is 0. */
export function levelOf(power: Float32Array, from: number, to: number): number {
  const [first, last] = [Math.max(from, 0), Math.min(to, power.length)];
  let total = 0;
  for (let tick = first; tick < last; tick++) total += power[tick] ?? 0;
  return 10 * Math.log10(total / Math.max(last - first, 1) + DIGITAL_SILENCE);
}
