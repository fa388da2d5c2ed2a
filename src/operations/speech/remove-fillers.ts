import { z } from "zod";
import { readSounds } from "../../analysis/speech.ts";
import { withFillers } from "../../analysis/voice/fillers.ts";
import { voicedSoundOf } from "../../analysis/voice/quiet.ts";
import { voiceSoundsIn } from "../../analysis/voice/sounds.ts";
import { framesAround, REMOVED } from "../../analysis/voice/word-cuts.ts";
import { fillerPhrasesIn } from "../../analysis/voice/written-fillers.ts";
import { memo } from "../../core/memo.ts";
import { eachFrame, type Interval, toInterval, united } from "../../core/time.ts";
import { defineTransform } from "../definition.ts";
import { cutAutomatically, framesToDrop } from "./automatic-cuts.ts";
import { perTranscript } from "./per-transcript.ts";
import { heardIn } from "./spoken-words.ts";
import { beyondWords } from "./voices.ts";

/** A source's fillers, each reaching to the cuts that remove it, and the speech that must stay. */
type Fillers = Record<"cuts" | "words" | "unread", Interval[]>;

const MOST_PHRASES = 100;

/** Gives a source's fillers for any further phrases. */
const fillersOf = perTranscript(async ({ runtime, task, source, envelope, language, words: written }) => {
  const words = await withFillers(envelope, { language, words: written }, (sounds) =>
    readSounds(runtime, source, sounds, language ?? undefined, task),
  );
  const sound = await voicedSoundOf(runtime, source, task);
  const unread = beyondWords(voiceSoundsIn(envelope, sound.voiced), words);
  const known = new Map<string, Fillers>();
  return (phrases: readonly string[]): Fillers =>
    memo(known, JSON.stringify(phrases), () => {
      const runs = united({ from: 0, to: words.length }, fillerPhrasesIn({ language, words }, phrases));
      const inRuns = new Set(runs.flatMap((run) => eachFrame(run, (index) => index)));
      const lone = words.flatMap(({ isFiller }, from) =>
        isFiller && !inRuns.has(from) ? { from, to: from + 1 } : [],
      );
      const cuts = [...runs, ...lone]
        .sort((a, b) => a.from - b.from)
        .map(({ from, to }) =>
          toInterval(framesAround(sound, source, words, from, to - 1, REMOVED), source.rate),
        );
      return { cuts, words: words.filter(({ isFiller }, index) => !isFiller && !inRuns.has(index)), unread };
    });
});

export const removeFillers = defineTransform({
  name: "remove_fillers",
  summary:
    'Drops "um", "uh", "äh", "euh" and their like, also where the transcript leaves them out, ' +
    "and half of the pauses around them.",
  fields: {
    words: z
      .array(z.string().trim().min(1))
      .max(MOST_PHRASES)
      .default([])
      .describe('Further fillers, such as "you know". Each goes only where it is set off from its sentence.'),
  },
  example: { words: ["you know"] },
  changes: "time",
  async apply(strip, { words: phrases }, context) {
    const heard = (kind: keyof Fillers): Promise<Interval[]> =>
      heardIn(strip, async (source) => (await fillersOf(context, source))(phrases)[kind]);
    const frames = framesToDrop(strip, await heard("cuts"), [
      ...(await heard("words")),
      ...(await heard("unread")),
    ]);
    if (frames.length === 0) context.warn("no_fillers", "No filler is heard here, so nothing is removed.");
    return cutAutomatically(strip, frames, "filler", context);
  },
});
