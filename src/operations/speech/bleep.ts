import { z } from "zod";
import { fingerprintOf } from "../../analysis/open-source.ts";
import { envelopeOf } from "../../analysis/voice/envelope.ts";
import { voicedSoundOf, wholeSound } from "../../analysis/voice/quiet.ts";
import { bleeped } from "../../compose/bleeped.ts";
import { silence } from "../../compose/sound/sound.ts";
import { tone } from "../../compose/sound/tone.ts";
import { isVoice, type Passage, type Strip } from "../../compose/strip.ts";
import { LIMITS } from "../../core/limits.ts";
import { mean } from "../../core/numbers.ts";
import { Failure } from "../../core/problem.ts";
import { BLEEP_MARGIN } from "../../core/speech.ts";
import type { Interval } from "../../core/time.ts";
import { inputEnd } from "../../core/time-map.ts";
import { type Source, trackOf } from "../../media/source.ts";
import { ticksIn } from "../../models/speech/ticks.ts";
import type { Context } from "../context.ts";
import { defineWordEffect } from "../definition.ts";
import { filePath } from "../fields.ts";
import { voicePassages } from "./spoken-words.ts";
import { locateWords, type WordRange, wordRange } from "./word-range.ts";

/** The pitch that broadcasters use. */
const HERTZ = 1000;

export const bleep = defineWordEffect({
  name: "bleep",
  summary: "Covers words, and masks them in subtitles and in the edit's transcript. It takes no window.",
  fields: {
    words: z
      .array(wordRange)
      .min(1)
      .max(LIMITS.segments)
      .describe("Word indices from get_transcript, both included."),
    sound: z.enum(["tone", "silence"]).default("tone").describe("What is heard in their place."),
    source: filePath
      .optional()
      .describe("Whose words they are, if several files play words of those numbers."),
  },
  example: { words: [{ from: 3, to: 4 }] },
  async apply(strip, { words, sound, source: path }, context) {
    const source = await sourceSaying(words, await sourcesIn(strip, path, context), strip, context);
    if (!source) return strip;
    const bleeps = await bleepsFor(words, source, context);
    for (const [index, { from, to }] of words.entries()) {
      if (plays(strip, source, bleeps.slice(index, index + 1))) continue;
      const named = from === to ? `Word ${from} is` : `Words ${from} to ${to} are`;
      context.warn("word_not_in_edit", `${named} not heard here, so this bleeps nothing.`, {
        field: `words[${index}]`,
      });
    }
    const cover = sound === "tone" ? tone(HERTZ, await levelOf(bleeps, source, context)) : silence;
    return bleeped(strip, (passage) => isFrom(passage, source), bleeps, cover);
  },
});

/** The sources of a strip's voices, or the one of them that a path names. */
async function sourcesIn(strip: Strip, path: string | undefined, context: Context): Promise<Source[]> {
  const all = [...new Map(voicePassages(strip).map(({ source }) => [trackOf(source), source])).values()];
  const named = path && (await fingerprintOf(context.runtime, await context.locate(path), context.task));
  return all.filter(({ fingerprint }) => !named || fingerprint === named);
}

/** Every transcript counts its own words, so indices must fit only one of the sources. */
async function sourceSaying(
  ranges: readonly WordRange[],
  sources: readonly Source[],
  strip: Strip,
  context: Context,
): Promise<Source | undefined> {
  if (sources.length === 1) return sources[0];
  const saying: Source[] = [];
  for (const source of sources) {
    const bleeps = await bleepsFor(ranges, source, context).catch((error: unknown) => {
      if (error instanceof Failure && error.problem.code === "word_out_of_range") return [];
      throw error;
    });
    if (plays(strip, source, bleeps)) saying.push(source);
  }
  if (saying.length > 1) {
    const paths = saying.map(({ path }) => path).join(" and ");
    const message = `Words of these numbers are heard from ${paths}. Name one as source, or bleep the clip.`;
    throw new Failure("invalid_arguments", message, { field: "source" });
  }
  if (saying.length === 0)
    context.warn("word_not_in_edit", "No voice here says these words, so nothing is bleeped.", {
      field: "words",
    });
  return saying[0];
}

async function bleepsFor(
  ranges: readonly WordRange[],
  source: Source,
  context: Context,
): Promise<Interval[]> {
  const sound = await voicedSoundOf(context.runtime, source, context.task);
  const bleeps: Interval[] = [];
  for (const range of ranges) {
    const { words, first, last } = await locateWords(source, range, context);
    const { start, end } = wholeSound(sound, words, first, last);
    bleeps.push({ start: start - BLEEP_MARGIN, end: end + BLEEP_MARGIN });
  }
  return bleeps;
}

/** The root mean square of some seconds. A tone of this amplitude is about as loud as they are. */
async function levelOf(
  intervals: readonly Interval[],
  source: Source,
  { runtime, task }: Context,
): Promise<number> {
  const { power } = await envelopeOf(runtime, source, task);
  const powers = intervals.map(ticksIn).map(({ from, to }) => mean(power.subarray(Math.max(from, 0), to)));
  return Math.sqrt(mean(powers));
}

function isFrom(passage: Passage, source: Source): boolean {
  return isVoice(passage) && trackOf(passage.source) === trackOf(source);
}

function plays(strip: Strip, source: Source, bleeps: readonly Interval[]): boolean {
  return strip
    .heard()
    .some(
      (passage) =>
        isFrom(passage, source) &&
        bleeps.some(
          ({ start, end }) => start + BLEEP_MARGIN < inputEnd(passage) && end - BLEEP_MARGIN > passage.at,
        ),
    );
}
