import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { TICK_SAMPLES, WINDOW_TICKS } from "./config.ts";
import { HighPass } from "./high-pass.ts";

/** A range of ticks; `end` is not in it. */
export interface Span {
  start: number;
  end: number;
}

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
    for (let start = 0; start < this.power.length; start += WINDOW_TICKS) {
      const end = Math.min(start + WINDOW_TICKS, this.power.length);
      const samples = this.#read({ start, end });
      for (let tick = start, at = 0; tick < end; tick++) {
        let energy = 0;
        for (const stop = at + TICK_SAMPLES; at < stop; at++) energy += filter.next(samples[at] ?? 0) ** 2;
        this.power[tick] = energy / TICK_SAMPLES / FULL_SCALE ** 2;
      }
    }
  }

  /** The samples of a span no longer than a window, from -1 to 1. */
  sound(span: Span): Float32Array {
    const samples = new Float32Array(this.#read(span));
    for (let at = 0; at < samples.length; at++) samples[at] = (samples[at] ?? 0) / FULL_SCALE;
    return samples;
  }

  close(): void {
    closeSync(this.#file);
  }

  #read({ start, end }: Span): Int16Array {
    const samples = this.#buffer.subarray(0, (end - start) * TICK_SAMPLES);
    readSync(this.#file, samples, 0, samples.byteLength, start * TICK_SAMPLES * SAMPLE_BYTES);
    return samples;
  }
}

/** The level of a span in dB, where full scale is 0. */
export function levelOf(power: Float32Array, start: number, end: number): number {
  const [first, last] = [Math.max(start, 0), Math.min(end, power.length)];
  let total = 0;
  for (let tick = first; tick < last; tick++) total += power[tick] ?? 0;
  return 10 * Math.log10(total / Math.max(last - first, 1) + DIGITAL_SILENCE);
}
