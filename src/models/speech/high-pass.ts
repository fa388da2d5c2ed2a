/** About 130 Hz, for sound at 16 kHz. */
const POLE = 0.95;

/** Takes out rumble and hum, which would hide the pauses in speech. */
export class HighPass {
  output = 0;
  #input = 0;

  next(sample: number): number {
    // The tiny term keeps the filter out of denormal numbers, which are slow.
    this.output = POLE * this.output + sample - this.#input + 1e-12;
    this.#input = sample;
    return this.output;
  }
}
