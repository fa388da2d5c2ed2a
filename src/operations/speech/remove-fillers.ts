import { withFillers } from "../../analysis/voice/fillers.ts";
import { framesAround, REMOVED } from "../../analysis/voice/word-cuts.ts";
import { wholeOf } from "../../compose/strip.ts";
import { type Range, toFrames, toSeconds, without } from "../../core/time.ts";
import { defineTransform } from "../definition.ts";
import { dropping } from "./dropping.ts";
import { perTranscript } from "./per-transcript.ts";
import { heardIn } from "./spoken-words.ts";

/** A source's words, where each filler reaches to the cuts that remove it. */
const wordsAndCuts = perTranscript((envelope, transcript, source) => {
  const words = withFillers(envelope, transcript);
  return words.map((word, index) => {
    if (!word.isFiller) return word;
    const { from, to } = framesAround(envelope, source, words, index, index, REMOVED);
    return { ...word, start: toSeconds(from, source.rate), end: toSeconds(to, source.rate) };
  });
});

export const removeFillers = defineTransform({
  name: "remove_fillers",
  summary:
    'Drops "um" and "uh", also where the transcript leaves them out, and half of the pauses around them.',
  fields: {},
  example: {},
  changes: "time",
  async apply(strip, _, context) {
    const heard = await heardIn(strip, (source) => wordsAndCuts(context, source), 0);
    const framesOf = (wanted: boolean): Range[] =>
      heard
        .filter(({ isFiller }) => isFiller === wanted)
        .map(({ start, end }) => ({ from: toFrames(start, strip.rate), to: toFrames(end, strip.rate) }));
    // Somebody else may be speaking during a filler, and a freeze frame may lie inside one.
    const holds = strip.heard().filter(({ speed }) => speed === 0);
    const kept = [...without(wholeOf(strip), framesOf(true)), ...framesOf(false), ...holds];
    const dropped = without(wholeOf(strip), kept);
    if (dropped.length === 0)
      context.warn("no_fillers", 'No "um" or "uh" is heard here, so nothing is removed.');
    return dropping(strip, dropped);
  },
});
