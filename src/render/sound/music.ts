import { looped } from "../../compose/sound/looped.ts";
import { summed, withGain } from "../../compose/sound/sound.ts";
import { sourceSound } from "../../compose/source-strip.ts";
import type { Strip } from "../../compose/strip.ts";
import { clamp } from "../../core/numbers.ts";
import { SAMPLE_RATE, toSamples } from "../../core/time.ts";
import type { Resources } from "../../operations/context.ts";
import { duckingGain } from "../../operations/speech/ducking.ts";
import type { Music } from "../../timeline/timeline.ts";

/** Mixes a music bed under a programme. */
export async function withMusic(strip: Strip, music: Music, resources: Resources): Promise<Strip> {
  const length = toSamples(strip.frames, strip.rate);
  const musicLength = Math.round(music.source.duration * SAMPLE_RATE);
  const end = music.loop ? length : Math.min(length, musicLength);
  const ducking = { amount: music.duck, attack: music.duckAttack, release: music.duckRelease };
  const ducked = music.duck > 0 ? await duckingGain(strip, ducking, resources) : (): number => 1;
  const gainAt = (sample: number): number =>
    music.gain * ramp(sample, music.fadeIn) * ramp(end - sample, music.fadeOut) * ducked(sample);
  const once = sourceSound(music.source);
  return {
    ...strip,
    sound: summed(strip.sound, withGain(music.loop ? looped(music.source) : once, gainAt)),
  };
}

/** From 0 to 1 as `samples` goes from 0 to `seconds`. */
function ramp(samples: number, seconds: number): number {
  return seconds === 0 ? 1 : clamp(samples / (seconds * SAMPLE_RATE), 0, 1);
}
