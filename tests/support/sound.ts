import { ffmpeg } from "./media.ts";

const RATE = 48000;

/** One channel at 48 kHz, with a few ways to measure it. Times are seconds. */
export class Samples {
  constructor(values) {
    this.values = values;
    this.seconds = values.length / RATE;
  }

  between(start, end) {
    return new Samples(this.values.subarray(Math.round(start * RATE), Math.round(end * RATE)));
  }

  /** The amplitude of a sine with the same power. */
  get level() {
    return Math.sqrt(
      (2 * this.values.reduce((total, value) => total + value * value, 0)) / this.values.length,
    );
  }

  get peak() {
    return this.values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  }

  /** The frequency of a pure tone. */
  get pitch() {
    const rises = this.values.reduce((count, value, i) => count + (this.values[i - 1] < 0 && value >= 0), 0);
    return rises / this.seconds;
  }

  /** The largest step between neighbours: a click shows as one far above the tone's own. */
  get largestStep() {
    return this.values.reduce(
      (most, value, i) => Math.max(most, i && Math.abs(value - this.values[i - 1])),
      0,
    );
  }

  /** When each burst begins. */
  onsets(threshold = 0.1, quiet = 0.03) {
    const times = [];
    let last = -Infinity;
    this.values.forEach((value, index) => {
      if (Math.abs(value) < threshold) return;
      if (index - last > quiet * RATE) times.push(index / RATE);
      last = index;
    });
    return times;
  }
}

/** A file's left channel, decoded continuously, so that timestamps cannot hide drift. */
export async function soundOf(path) {
  const bytes = await ffmpeg("-i", [path], `-map 0:a:0 -af pan=mono|c0=c0 -ar ${RATE} -f f32le -`);
  return new Samples(new Float32Array(Uint8Array.from(bytes).buffer));
}

/** A 20 ms burst at the start of each second, for `numberedClip`. */
export const BEEPS = "0.8*sin(2*PI*1000*t)*lt(mod(t,1),0.02)";
