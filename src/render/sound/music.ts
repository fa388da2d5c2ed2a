import { clamp, firstIndex } from "../../core/numbers.ts";
import { type Range, SAMPLE_RATE, toSamples } from "../../core/time.ts";
import type { Resources } from "../../operations/context.ts";
import { ALWAYS_ON, mixed, NEVER_OFF, type Sound, summed, withGain } from "../../operations/sound/sound.ts";
import { spokenWords } from "../../operations/speech/spoken-words.ts";
import { sourceSound } from "../../operations/strip/source-strip.ts";
import type { Strip } from "../../operations/strip/strip.ts";
import type { Music } from "../../timeline/timeline.ts";

/** Music stays down through a pause shorter than its two ramps and this, rather than pump. */
const SHORT_PAUSE_SECONDS = 0.3;

/** Mixes a music bed under a programme. */
export async function withMusic(strip: Strip, music: Music, resources: Resources): Promise<Strip> {
  const length = toSamples(strip.frames, strip.rate);
  const musicLength = Math.round(music.source.duration * SAMPLE_RATE);
  const end = music.loop ? length : Math.min(length, musicLength);
  const speech = music.duck > 0 ? await speechIn(strip, music, resources) : [];
  const gainAt = (sample: number): number =>
    music.gain *
    ramp(sample, music.fadeIn) *
    ramp(end - sample, music.fadeOut) *
    (1 - music.duck * nearness(speech, sample, music));
  const once = sourceSound(music.source);
  return {
    ...strip,
    sound: summed(strip.sound, withGain(music.loop ? looped(once, musicLength) : once, gainAt)),
  };
}

function looped(sound: Sound, length: number): Sound {
  return (reader, range) => {
    const first = Math.max(0, Math.floor(range.from / length));
    const rounds = Array.from(
      { length: Math.ceil(range.to / length) - first },
      (_, round) => (first + round) * length,
    );
    return mixed(rounds.map((offset) => ({ sound, offset, rise: ALWAYS_ON, fall: NEVER_OFF })))(
      reader,
      range,
    );
  };
}

/** From 0 to 1 as `samples` goes from 0 to `seconds`. */
function ramp(samples: number, seconds: number): number {
  return seconds === 0 ? 1 : clamp(samples / (seconds * SAMPLE_RATE), 0, 1);
}

/** Where somebody is heard to speak, in samples. */
async function speechIn(strip: Strip, music: Music, resources: Resources): Promise<Range[]> {
  const audible = { ...strip, heard: () => strip.heard().filter(({ muted }) => !muted) };
  const bridged = (music.duckAttack + music.duckRelease + SHORT_PAUSE_SECONDS) * SAMPLE_RATE;
  const ranges: { from: number; to: number }[] = [];
  for (const word of await spokenWords(audible, resources)) {
    const [from, to] = [word.start * SAMPLE_RATE, word.end * SAMPLE_RATE];
    const last = ranges.at(-1);
    if (last && from - last.to < bridged) last.to = Math.max(last.to, to);
    else ranges.push({ from, to });
  }
  return ranges;
}

/** 1 during speech, ramping up before it so that the first word is clear, and down after it. */
function nearness(speech: readonly Range[], sample: number, { duckAttack, duckRelease }: Music): number {
  const range = speech[firstIndex(speech, ({ to }) => to + duckRelease * SAMPLE_RATE > sample)];
  if (!range) return 0;
  if (sample < range.from) return 1 - ramp(range.from - sample, Math.max(duckAttack, 0.005));
  return sample > range.to ? 1 - ramp(sample - range.to, duckRelease) : 1;
}
