import { lengthOf, SAMPLE_RATE } from "../../core/time.ts";
import { CHANNELS } from "../../media/pcm-reader.ts";
import type { Sound } from "./sound.ts";

/** An endless sine wave. */
export function tone(hertz: number, amplitude: number): Sound {
  return async (_, range) =>
    new Float32Array(lengthOf(range) * CHANNELS).map((_, index) => {
      const sample = range.from + Math.floor(index / CHANNELS);
      return amplitude * Math.sin((2 * Math.PI * hertz * sample) / SAMPLE_RATE);
    });
}
