import { anySoundsIn } from "../../analysis/voice/breaths.ts";
import { voicedSoundOf, wholeSound } from "../../analysis/voice/quiet.ts";
import { type Strip, wholeOf } from "../../compose/strip.ts";
import { lengthOf, overlap, overlapping, type Range, toFrames, united, without } from "../../core/time.ts";
import { toTimes } from "../../models/speech/ticks.ts";
import { defineTransform } from "../definition.ts";
import { duration, seconds } from "../fields.ts";
import { cutAutomatically, framesTouched } from "./automatic-cuts.ts";
import { perTranscript } from "./per-transcript.ts";
import { heardIn } from "./spoken-words.ts";
import { talkingPassages } from "./talking.ts";
import { faintVoicesOf, voicesOf } from "./voices.ts";

const soundedWords = perTranscript(async ({ runtime, source, task, words }) => {
  const sound = await voicedSoundOf(runtime, source, task);
  return words.map((_, index) => wholeSound(sound, words, index, index));
});

const anySoundsOf = perTranscript(({ envelope }) => anySoundsIn(envelope).map(toTimes));

/** A sound that reaches more seconds than this into a gap is music or noise. */
const LONGEST_BREATH = 0.5;

export const silenceRemoval = defineTransform({
  name: "silence_removal",
  summary:
    "Drops the gaps between speech, head and tail too, with any music or noise in them. " +
    "Untranscribed voices, short laughs, freeze frames, and clips in which nobody speaks, stay.",
  fields: {
    min_silence_duration: duration.default(1).describe("Seconds. Shorter gaps between padded speech stay."),
    padding: seconds.min(0).default(0.15).describe("Seconds kept before and after speech."),
  },
  example: { min_silence_duration: 0.5 },
  changes: "time",
  async apply(strip, { min_silence_duration, padding }, context) {
    const talking = await talkingPassages(strip, context);
    if (talking.length === 0) {
      context.warn(
        "no_speech",
        "Nobody speaks here, so nothing is removed. To shorten it, set start and end.",
      );
      return strip;
    }
    const framesOf = (seconds: number): number => toFrames(seconds, strip.rate);
    // Muted speech stays too: it was silenced, not cut.
    const speech = [
      ...(await heardIn(strip, async (source) => (await context.transcriptOf(source)).words, {
        leastShare: 0.5,
      })),
      ...(await heardIn(strip, async (source) => (await voicesOf(context, source)).unread)),
      ...(await heardIn(strip, async (source) => (await faintVoicesOf(context, source)).unread)),
    ];
    const padded = speech.map(({ start, end }) => ({
      from: framesOf(start - padding),
      to: framesOf(end + padding),
    }));
    // However small the padding, no part of a word's or a voice's sound goes.
    const sounds = [
      ...(await heardIn(strip, (source) => soundedWords(context, source))),
      ...(await heardIn(strip, async (source) => (await voicesOf(context, source)).all)),
    ];
    const sounded = framesTouched(sounds, strip);
    const inTalk = talking.map(({ from, to }) => ({ from: Math.round(from), to: Math.round(to) }));
    const gaps = without(wholeOf(strip), [...padded, ...sounded, ...without(wholeOf(strip), inTalk)]);
    const long = gaps.filter((gap) => lengthOf(gap) >= framesOf(min_silence_duration));
    const breaths = framesTouched(await heardIn(strip, (source) => anySoundsOf(context, source)), strip);
    return cutAutomatically(strip, clearOf(united(wholeOf(strip), breaths), long, strip), "silence", context);
  },
});

/** Some gaps, less the rest of any breath or fading word that one of their edges would cut through. */
function clearOf(sounds: readonly Range[], gaps: readonly Range[], { frames, rate }: Strip): Range[] {
  const isShort = (rest: Range): boolean => lengthOf(rest) <= toFrames(LONGEST_BREATH, rate);
  return gaps.flatMap((gap) => {
    const isCutThrough = ({ from, to }: Range): boolean =>
      (from < gap.from && gap.from > 0) || (to > gap.to && gap.to < frames);
    const rests = overlapping(sounds, gap)
      .filter(isCutThrough)
      .flatMap((sound) => overlap(sound, gap) ?? []);
    return without(gap, rests.filter(isShort));
  });
}
