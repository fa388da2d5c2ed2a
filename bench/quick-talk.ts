// A lively conversation, spliced from read speech: turns of a few seconds, and replies of a word or two.
import { dot, quantile, sum } from "../src/core/numbers.ts";
import type { Turn } from "../src/core/speakers.ts";
import { eachFrame } from "../src/core/time.ts";
import { SPEECH_RATE, TICK_SAMPLES, toTicks } from "../src/models/speech/ticks.ts";
import { endOf, seeded, type Utterance } from "./conversation.ts";

type Bounds = readonly [number, number];

// In seconds.
const TURN: Bounds = [2, 7];
const REPLY: Bounds = [0.4, 1.2];
const QUICK_CHANGE: Bounds = [0.03, 0.3];
const PAUSE: Bounds = [0.6, 1.4];
/** A phrase ends at the quietest moment within this reach of the length that was drawn. */
const CUT_REACH = 0.15;
/** A vowel has at least this share of the power of a recording's loud moments, and a breath has less. */
const FAINTEST_VOWEL = 0.05;

/** Two speakers alternate for `seconds`. `replies` is the share of each one's turns that are short. */
export function quickTalk(
  voices: readonly Float32Array[][],
  { seconds, seed, replies }: { seconds: number; seed: number; replies: readonly number[] },
): Utterance[] {
  const random = seeded(seed);
  const within = ([least, most]: Bounds): number => least + random() * (most - least);
  const said: Utterance[] = [];
  for (let start = 1, speaker = 0; start < seconds; speaker = 1 - speaker) {
    const own = voices[speaker] ?? [];
    const length = within(random() < (replies[speaker] ?? 0) ? REPLY : TURN);
    const samples = phraseOf(own[Math.floor(random() * own.length)] ?? new Float32Array(), length);
    said.push({ speaker, start, samples });
    start += samples.length / SPEECH_RATE + within(random() < 0.7 ? QUICK_CHANGE : PAUSE);
  }
  return said;
}

export function turnsOf(said: readonly Utterance[]): Turn[] {
  return said.map((each) => ({ speaker: String(each.speaker), start: each.start, end: endOf(each) }));
}

/** The opening of a recording's speech, for about `seconds`. */
function phraseOf(voice: Float32Array, seconds: number): Float32Array {
  const power = eachFrame({ from: 0, to: Math.floor(voice.length / TICK_SAMPLES) }, (tick) => {
    const samples = voice.subarray(tick * TICK_SAMPLES, (tick + 1) * TICK_SAMPLES);
    return dot(samples, samples);
  });
  const least = FAINTEST_VOWEL * quantile(power, 0.95);
  const isVowel = (_: number, tick: number): boolean =>
    power.slice(tick, tick + 5).every((value) => value > least);
  const first = Math.max(0, power.findIndex(isVowel) - 8);
  const ends = { from: first + toTicks(seconds - CUT_REACH), to: first + toTicks(seconds + CUT_REACH) };
  const powerAt = (tick: number): number => sum(power.slice(tick - 2, tick + 2));
  const [cut = 0] = eachFrame(ends, (tick) => tick).sort((a, b) => powerAt(a) - powerAt(b));
  const last = Math.min(cut, power.slice(0, cut - 4).findLastIndex(isVowel) + 20);
  return voice.subarray(first * TICK_SAMPLES, last * TICK_SAMPLES);
}
