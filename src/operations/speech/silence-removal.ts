import { z } from "zod";
import { quietAfter, quietBefore } from "../../analysis/voice/quiet.ts";
import { wholeOf } from "../../compose/strip.ts";
import { fpsOf, lengthOf, toFrames, without } from "../../core/time.ts";
import { defineTransform } from "../definition.ts";
import { duration } from "../fields.ts";
import { dropping } from "./dropping.ts";
import { perTranscript } from "./per-transcript.ts";
import { heardIn, spokenWords } from "./spoken-words.ts";
import { talkingPassages } from "./takes.ts";

/** A source's words, each lasting from quiet to quiet even where the transcript has it shorter. */
const soundedWords = perTranscript((envelope, { words }) =>
  words.map(({ start, end }, index) => ({
    start: Math.min(start, quietBefore(envelope, words, index).late),
    end: Math.max(end, quietAfter(envelope, words, index).early),
  })),
);

export const silenceRemoval = defineTransform({
  name: "silence_removal",
  summary:
    "Drops the gaps between speech, head and tail too, with any laughter or music in them. " +
    "Freeze frames, and clips in which nobody speaks, stay.",
  fields: {
    min_silence_duration: duration.default(1).describe("Seconds. Shorter gaps between padded speech stay."),
    padding: z.number().min(0).default(0.15).describe("Seconds kept before and after speech."),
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
    const padded = (await spokenWords(strip, context)).map(({ start, end }) => ({
      from: framesOf(start - padding),
      to: framesOf(end + padding),
    }));
    // However small the padding, no part of a word's sound goes.
    const sounded = (await heardIn(strip, (source) => soundedWords(context, source), 0)).map(
      ({ start, end }) => ({
        from: Math.floor(start * fpsOf(strip.rate)),
        to: Math.ceil(end * fpsOf(strip.rate)),
      }),
    );
    const inTalk = talking.map(({ from, to }) => ({ from: Math.round(from), to: Math.round(to) }));
    const kept = [...padded, ...sounded, ...without(wholeOf(strip), inTalk)];
    const silences = without(wholeOf(strip), kept);
    return dropping(
      strip,
      silences.filter((gap) => lengthOf(gap) >= framesOf(min_silence_duration)),
    );
  },
});
