import { findRetakes, LONGEST_PAUSE, type VoiceCheck } from "../../analysis/retakes/index.ts";
import { voicedSoundOf } from "../../analysis/voice/quiet.ts";
import { voiceDistance } from "../../analysis/voice/voice-distance.ts";
import { framesAround, KEPT } from "../../analysis/voice/word-cuts.ts";
import { groupBy } from "../../core/memo.ts";
import { type Interval, type Range, toInterval } from "../../core/time.ts";
import { type Source, trackOf } from "../../media/source.ts";
import type { Resources } from "../context.ts";
import { defineTransform } from "../definition.ts";
import { cutAutomatically, framesToDrop } from "./automatic-cuts.ts";
import { heardIn, type PlayedWord, playedWords } from "./spoken-words.ts";
import { voicesOf } from "./voices.ts";

/** Words that a strip plays from one source, in the order in which they were said. */
type Run = [PlayedWord, ...PlayedWord[]];

/** The most `voiceDistance` between two takes of one person: if both are whole, and if one is plainly given up. */
const SAME_VOICE = { strictly: 0.55, loosely: 0.7 };
/** A voice without words is a broken-off syllable, and goes with its take, if it lasts no more seconds than this. */
const LONGEST_FRAGMENT = 0.6;

export const removeRetakes = defineTransform({
  name: "remove_retakes",
  summary:
    'Drops false starts, stutters, sentences that are said again and "let me say that again", and keeps the last ' +
    "complete take. Deliberate repetition stays, and so does what another voice repeats.",
  fields: {},
  example: {},
  changes: "time",
  async apply(strip, _, context) {
    const played = await playedWords(strip, context);
    const cuts: Interval[] = [];
    const dropped = new Set<PlayedWord>();
    for (const run of runsOf(played)) {
      const [{ source, transcript, word }] = run;
      const words = run.map(({ original }) => original);
      const retakes = await findRetakes({ ...transcript, words }, voiceCheck(source, context), context.task);
      if (retakes.length === 0) continue;
      for (const { from, to } of retakes) for (const given of run.slice(from, to)) dropped.add(given);
      const onSource = await cutsFor(retakes, run, context);
      const heard = await heardIn(strip, async (other) =>
        trackOf(other) === trackOf(source) ? onSource : [],
      );
      // The same footage may play again elsewhere, without the take that replaces this one.
      cuts.push(...heard.filter(({ start, end }) => end > word.start && start < (run.at(-1)?.word.end ?? 0)));
    }
    const unread = await heardIn(strip, async (source) =>
      (await voicesOf(context, source)).unread.filter(({ start, end }) => end - start > LONGEST_FRAGMENT),
    );
    const stays = played.filter((word) => !dropped.has(word)).map(({ word }) => word);
    const frames = framesToDrop(strip, cuts, [...stays, ...unread]);
    if (frames.length === 0) context.warn("no_retakes", "No retake is heard here, so nothing is removed.");
    return cutAutomatically(strip, frames, "retake", context);
  },
});

function runsOf(played: readonly PlayedWord[]): Run[] {
  const runs: Run[] = [];
  for (const words of groupBy(played, ({ source }) => trackOf(source)).values()) {
    for (const [index, word] of words.entries()) {
      if (word.position > (words[index - 1]?.position ?? Infinity)) runs.at(-1)?.push(word);
      else runs.push([word]);
    }
  }
  return runs;
}

function voiceCheck(source: Source, { runtime, task }: Resources): VoiceCheck {
  return async (earlier, later, strictly) =>
    (await voiceDistance(runtime, source, earlier, later, task)) <=
    SAME_VOICE[strictly ? "strictly" : "loosely"];
}

/** Each runs from just before its words to just before the next, which so takes their place in the rhythm. */
async function cutsFor(
  retakes: readonly Range[],
  run: Run,
  { runtime, task }: Resources,
): Promise<Interval[]> {
  const [{ source, transcript }] = run;
  const sound = await voicedSoundOf(runtime, source, task);
  const around = ({ position }: PlayedWord): Range =>
    framesAround(sound, source, transcript.words, position, position, KEPT);
  return retakes.flatMap(({ from, to }) => {
    const [first, last, next] = [run[from], run[to - 1], run[to]];
    if (!first || !last) return [];
    const isNear = next && next.original.start - last.original.end <= LONGEST_PAUSE;
    return toInterval(
      { from: around(first).from, to: isNear ? around(next).from : around(last).to },
      source.rate,
    );
  });
}
