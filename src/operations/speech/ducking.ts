import type { Strip } from "../../compose/strip.ts";
import { clamp, firstIndex } from "../../core/numbers.ts";
import { type Range, SAMPLE_RATE } from "../../core/time.ts";
import { bridged } from "../../models/speech/ticks.ts";
import type { Resources } from "../context.ts";
import { heardIn, spokenWords } from "./spoken-words.ts";
import { voicesOf } from "./voices.ts";

/** How a sound makes way for speech. */
export interface Ducking {
  /** The share of its level that it gives up. */
  readonly amount: number;
  /** Seconds to go down before speech, and to come back after it. */
  readonly attack: number;
  readonly release: number;
}

/** Music stays down through a pause shorter than its two ramps and this, rather than pump. */
const SHORT_PAUSE_SECONDS = 0.3;

/** The gain, at each sample of `voices`, of a sound that ducks under them. */
export async function duckingGain(
  voices: Strip,
  ducking: Ducking,
  resources: Resources,
): Promise<(sample: number) => number> {
  const speech = await speechIn(voices, ducking, resources);
  return (sample) => 1 - ducking.amount * nearness(speech, sample, ducking);
}

/** From 0 to 1 as `samples` goes from 0 to `seconds`. */
function ramp(samples: number, seconds: number): number {
  return seconds === 0 ? 1 : clamp(samples / (seconds * SAMPLE_RATE), 0, 1);
}

/** Where somebody is heard to speak, in samples. */
async function speechIn(strip: Strip, ducking: Ducking, resources: Resources): Promise<Range[]> {
  const unread = await heardIn(strip, async (source) => (await voicesOf(resources, source)).unread, {
    skipsMuted: true,
  });
  const speech = [...(await spokenWords(strip, resources)), ...unread]
    .map(({ start, end }) => ({ from: start * SAMPLE_RATE, to: end * SAMPLE_RATE }))
    .sort((a, b) => a.from - b.from);
  return bridged(speech, (ducking.attack + ducking.release + SHORT_PAUSE_SECONDS) * SAMPLE_RATE);
}

/** 1 during speech, ramping up before it so that the first word is clear, and down after it. */
function nearness(speech: readonly Range[], sample: number, { attack, release }: Ducking): number {
  const range = speech[firstIndex(speech, ({ to }) => to + release * SAMPLE_RATE > sample)];
  if (!range) return 0;
  if (sample < range.from) return 1 - ramp(range.from - sample, Math.max(attack, 0.005));
  return sample > range.to ? 1 - ramp(sample - range.to, release) : 1;
}
