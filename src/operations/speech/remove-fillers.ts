import { readSounds } from "../../analysis/speech.ts";
import { findVoiceActivity } from "../../analysis/voice/activity.ts";
import { withFillers } from "../../analysis/voice/fillers.ts";
import { voiceSoundsIn } from "../../analysis/voice/sounds.ts";
import { framesAround, REMOVED } from "../../analysis/voice/word-cuts.ts";
import { wholeOf } from "../../compose/strip.ts";
import type { Interval } from "../../core/time.ts";
import { type Range, toFrames, toSeconds, without } from "../../core/time.ts";
import { defineTransform } from "../definition.ts";
import { cutAutomatically, shieldedFrames } from "./automatic-cuts.ts";
import { perTranscript } from "./per-transcript.ts";
import { heardIn } from "./spoken-words.ts";
import { beyondWords } from "./voices.ts";

/** A source's fillers, each reaching to the cuts that remove it, and the speech that must stay. */
const fillersOf = perTranscript(async ({ runtime, task, source, envelope, ...transcript }) => {
  const language = transcript.language ?? undefined;
  const words = await withFillers(envelope, transcript, (sounds) =>
    readSounds(runtime, source, sounds, language, task),
  );
  const { voiced } = await findVoiceActivity(runtime, source, task);
  const cuts = words.flatMap(({ isFiller }, index) => {
    if (!isFiller) return [];
    const { from, to } = framesAround({ envelope, voiced }, source, words, index, index, REMOVED);
    return { start: toSeconds(from, source.rate), end: toSeconds(to, source.rate) };
  });
  return {
    cuts,
    words: words.filter(({ isFiller }) => !isFiller),
    unread: beyondWords(voiceSoundsIn(envelope, voiced), words),
  };
});

export const removeFillers = defineTransform({
  name: "remove_fillers",
  summary:
    'Drops "um" and "uh", also where the transcript leaves them out, and half of the pauses around them.',
  fields: {},
  example: {},
  changes: "time",
  async apply(strip, _, context) {
    const framesOf = async (kind: "cuts" | "words" | "unread"): Promise<Range[]> =>
      (await heardIn<Interval>(strip, async (source) => (await fillersOf(context, source))[kind])).map(
        ({ start, end }) => ({
          from: toFrames(start, strip.rate),
          to: toFrames(end, strip.rate),
        }),
      );
    // Somebody else may be speaking during a filler, and a freeze frame may lie inside one.
    const holds = strip.heard().filter(({ speed }) => speed === 0);
    const stays = [
      ...without(wholeOf(strip), await framesOf("cuts")),
      ...(await framesOf("words")),
      ...(await framesOf("unread")),
      ...holds,
    ];
    if (without(wholeOf(strip), stays).length === 0)
      context.warn("no_fillers", 'No "um" or "uh" is heard here, so nothing is removed.');
    return cutAutomatically(
      strip,
      without(wholeOf(strip), [...stays, ...shieldedFrames(strip)]),
      "filler",
      context,
    );
  },
});
