import { z } from "zod";
import { BLACK } from "../../compose/pads.ts";
import { type Stretch, type Strip, stretchesIn, touched, wholeOf } from "../../compose/strip.ts";
import { once } from "../../core/memo.ts";
import { sum } from "../../core/numbers.ts";
import { textOf, type Word } from "../../core/speech.ts";
import { cutAt, lengthOf, overlap, overlapping, type Range, type Rate, toFrames } from "../../core/time.ts";
import { defineEffect } from "../definition.ts";
import { type Cue, capitalized, cuesOf } from "../speech/cues.ts";
import { spokenWords } from "../speech/spoken-words.ts";
import { type CueLayout, layoutOf } from "./cue-layout.ts";
import { draw } from "./draw.ts";
import { shadowOf } from "./lettering.ts";
import type { Mark, TextMark } from "./marks.ts";
import { type Look, lookFields, lookOf } from "./subtitle-look.ts";
import { fontFields, lineOf, type Typeface, typefaceFor } from "./typeface.ts";

/** A cue with the frames that it is shown on. */
type Shown = Range & Pick<Cue, "words">;

/** Two lines' worth, less what wrapping wastes. */
const LINES_PER_CUE = 1.8;
const SAMPLED_WORDS = 100;
/** In ems. */
const CORNER_RADIUS = 0.25;
/** A shorter break in the subtitles is not worth copying from the source. */
const COPIED_GAP_SECONDS = 4;

export const addSubtitles = defineEffect({
  name: "add_subtitles",
  summary: "Shows what is said, a few words at a time, with the spoken word highlighted.",
  fields: {
    ...lookFields,
    max_words_per_cue: z
      .int()
      .positive()
      .nullable()
      .default(5)
      .describe("The most words shown at once. null: as much of a sentence as fits on two lines."),
    capitalize: z.boolean().default(true).describe("Start each sentence with a capital."),
    ...fontFields,
  },
  example: { style: "karaoke" },
  follows: "sound",
  async apply(strip, window, values, context) {
    const spoken = await spokenWords(strip, context);
    const words = (values.capitalize ? capitalized(spoken) : spoken).filter(
      ({ text, start, end }) =>
        text.trim() && toFrames(end, strip.rate) > window.from && toFrames(start, strip.rate) < window.to,
    );
    const typeface = await typefaceFor(context, values, textOf(words));
    if (words.length === 0) {
      context.warn(
        "no_speech",
        "Nobody speaks here, so there are no subtitles. For a title, use text_overlay.",
      );
      return strip;
    }
    const look = lookOf(values, strip.size);
    const cues = once(() => {
      const maxCharacters = (LINES_PER_CUE * look.measure) / characterWidth(typeface, words);
      return cuesOf(words, { maxWords: values.max_words_per_cue ?? undefined, maxCharacters }).flatMap(
        (cue) => {
          const frames = overlap(
            { from: toFrames(cue.start, strip.rate), to: toFrames(cue.end, strip.rate) },
            window,
          );
          return frames ? { ...frames, words: cue.words } : [];
        },
      );
    });
    const subtitled = draw(strip, window, (range) =>
      overlapping(cues(), range).flatMap((cue) =>
        marksOf(cue, layoutOf(cue.words, typeface, look, strip.size), look, strip.rate),
      ),
    );
    return { ...subtitled, stretches: once(() => stretchesAround(strip, cues())) };
  },
});

/** The mean, in ems. */
function characterWidth(typeface: Typeface, words: readonly Word[]): number {
  const sample = words.slice(0, SAMPLED_WORDS).map(({ text }) => text);
  return sum(sample.map((text) => lineOf(typeface, text).width)) / sample.join("").length;
}

function marksOf(cue: Shown, { box, size, words }: CueLayout, look: Look, rate: Rate): Mark[] {
  // The highlight stays on a word until the next, so that it does not blink in the gaps.
  const turnOf = (index: number): number => {
    const word = cue.words[index];
    return word ? toFrames(word.start, rate) : cue.to;
  };
  const outline = look.border > 0 ? { width: look.border * size, colour: BLACK } : undefined;
  const texts = words.flatMap(({ index, ...place }): TextMark[] => {
    const [from, to] = [turnOf(index), turnOf(index + 1)];
    const plain = { ...place, size, outline, colour: look.text };
    return [
      { ...plain, from: cue.from, to: from },
      { ...plain, from, to, size: size * look.growth, colour: look.highlight },
      { ...plain, from: to, to: cue.to },
    ];
  });
  const backing = look.background
    ? [{ from: cue.from, to: cue.to, box, colour: look.background, radius: CORNER_RADIUS * size }]
    : [];
  return [...backing, ...(look.shadow ? texts.map(shadowOf) : []), ...texts];
}

/** The strip's stretches, which stay as they are in the long breaks between cues. */
function stretchesAround(strip: Strip, cues: readonly Range[]): Stretch[] {
  const breaks = [...cues, { from: strip.frames }]
    .map(({ from }, index) => ({ from: cues[index - 1]?.to ?? 0, to: from }))
    .filter((gap) => lengthOf(gap) >= toFrames(COPIED_GAP_SECONDS, strip.rate));
  const starts = new Set(breaks.map(({ from }) => from));
  return cutAt(
    wholeOf(strip),
    breaks.flatMap(({ from, to }) => [from, to]),
  ).flatMap((part) => {
    const stretches = stretchesIn(strip.stretches(), part);
    return starts.has(part.from) ? stretches : touched(stretches);
  });
}
