import { closeSync, openSync, readSync, statSync } from "node:fs";
import { lengthOf, type Range } from "../../core/time.ts";
import { TICK_SAMPLES } from "./ticks.ts";

/** How many whole ticks a file of 16 kHz mono floats holds. */
export function ticksInFile(soundFile: string): number {
  return Math.floor(statSync(soundFile).size / Float32Array.BYTES_PER_ELEMENT / TICK_SAMPLES);
}

/** A range of ticks from a file of 16 kHz mono floats. Any part past the file's end is silent. */
export function readSound(soundFile: string, range: Range): Float32Array {
  const samples = new Float32Array(lengthOf(range) * TICK_SAMPLES);
  const file = openSync(soundFile, "r");
  try {
    readSync(file, samples, 0, samples.byteLength, range.from * TICK_SAMPLES * samples.BYTES_PER_ELEMENT);
  } finally {
    closeSync(file);
  }
  return samples;
}
