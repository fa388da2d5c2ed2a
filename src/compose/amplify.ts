import { type Range, toSamples } from "../core/time.ts";
import { type Layers, layersIn } from "./layers.ts";
import { ALWAYS_ON, applyGain, joinAt, NEVER_OFF, progress, type Sound } from "./sound/sound.ts";
import type { Strip } from "./strip.ts";

/** A multiplier for each sample of a range. */
interface Gain extends Range {
  readonly at: (sample: number) => number;
}

/** How each amplified sound was made, so that a further gain joins its list and does not wrap it. */
const amplified = new WeakMap<Sound, Layers<Sound, Gain>>();

/**
 * Changes the sound's level inside a window, easing in and out of it so that the change does not click.
 * `gainAt` gets a position in frames, with a fraction, that may lie just outside the window.
 */
export function amplify(strip: Strip, window: Range, gainAt: (frame: number) => number): Strip {
  const rise = window.from > 0 ? joinAt(toSamples(window.from, strip.rate)) : ALWAYS_ON;
  const fall = window.to < strip.frames ? joinAt(toSamples(window.to, strip.rate)) : NEVER_OFF;
  const framesPerSample = strip.frames / toSamples(strip.frames, strip.rate);
  const at = (sample: number): number => {
    const inside = progress(rise, sample) * (1 - progress(fall, sample));
    return 1 + inside * (gainAt(sample * framesPerSample) - 1);
  };
  const below = amplified.get(strip.sound);
  const layers = { base: below?.base ?? strip.sound, below, top: { from: rise.from, to: fall.to, at } };
  const sound: Sound = async (reader, range) => {
    const samples = await layers.base(reader, range);
    for (const gain of layersIn(layers, range)) await applyGain(samples, range, gain.at, gain);
    return samples;
  };
  amplified.set(sound, layers);
  return { ...strip, sound };
}
