import type { Strip } from "../compose/strip.ts";
import { isVoice } from "../compose/strip.ts";
import { clamp } from "../core/numbers.ts";
import { type Problem, problem } from "../core/problem.ts";
import { textOf, type Word } from "../core/speech.ts";
import { lengthOf, type Range, toFrames, toInterval, toSeconds } from "../core/time.ts";
import { translate } from "../edit/clock.ts";
import { clipsOf } from "../edit/edit.ts";
import type { Programme } from "../edit/programme.ts";
import type { OperationSpec } from "../operations/definition.ts";
import { operationNamed } from "../operations/registry.ts";
import { capitalized, cuesOf } from "../operations/speech/cues.ts";
import { subtitleWords } from "../operations/speech/translated-words.ts";
import { addSubtitles } from "../operations/text/add-subtitles.ts";
import { textOverlay } from "../operations/text/text-overlay.ts";
import { windowField } from "../operations/window.ts";

/** Times are seconds. */
export interface Subtitle {
  start: number;
  end: number;
  lines: string[];
  /** A name, or else an id. */
  speaker?: string | undefined;
}

const LINE_LENGTH = 42;

/** The programme's captions, and what is said if it is subtitled or there are no captions, or a language is asked for. */
export async function subtitlesOf(
  programme: Programme,
  language?: string,
): Promise<{ subtitles: Subtitle[]; warnings: Problem[] }> {
  const onClips = clipsOf(programme.edit).flatMap(({ clip }) => clip.content.effects);
  const asked = [...programme.edit.effects, ...onClips].find(
    ({ spec }) => spec.op === addSubtitles.name,
  )?.spec;
  const captions = titlesOf(programme);
  const withSpeech = asked !== undefined || language !== undefined || captions.length === 0;
  const speech = withSpeech ? await speechOf(programme, asked, language) : undefined;
  const subtitles = [...captions, ...(speech?.subtitles ?? [])];
  const warnings = [
    ...(speech?.warnings ?? []),
    subtitles.length === 0 &&
      problem(
        "no_speech",
        "Nobody speaks and there are no captions, so the file is empty. Add captions first.",
      ),
    !withSpeech &&
      programme.strip.heard().some(isVoice) &&
      problem("not_carried", "The file has the captions only. For what is said too, add add_subtitles."),
    onClips.some(({ spec }) => spec.op === textOverlay.name) &&
      problem("not_carried", "Text on single clips is left out. Add it to the whole programme instead.", {
        op: textOverlay.name,
      }),
    (asked !== undefined || captions.length > 0) &&
      problem(
        "not_carried",
        "The file has no fonts, colours, places or animation. Export a video to keep them.",
      ),
  ];
  return {
    subtitles: subtitles.sort((a, b) => a.start - b.start),
    warnings: warnings.filter((warning) => warning !== false),
  };
}

async function speechOf(
  { strip, composer }: Programme,
  asked: OperationSpec | undefined,
  language = typeof asked?.language === "string" ? asked.language : undefined,
): Promise<{ subtitles: Subtitle[]; warnings: Problem[] }> {
  const { words, warnings } = await subtitleWords(strip, composer.context, language);
  const spoken = words.filter(({ text }) => text.trim());
  const maxWords = typeof asked?.max_words_per_cue === "number" ? asked.max_words_per_cue : undefined;
  const subtitles = cuesOf(asked?.capitalize === false ? spoken : capitalized(spoken), { maxWords }).map(
    ({ words, start, end }) => ({
      start,
      end: Math.min(end, toSeconds(strip.frames, strip.rate)),
      lines: twoLines(words),
      speaker: words[0]?.speaker,
    }),
  );
  return { subtitles, warnings };
}

/** Breaks a long cue where its lines come out most even. */
function twoLines(words: readonly Word[]): string[] {
  const whole = textOf(words);
  if (whole.length <= LINE_LENGTH) return [whole];
  const longest = (lines: string[]): number => Math.max(...lines.map(({ length }) => length));
  return words
    .map((_, index) => [textOf(words.slice(0, index)), textOf(words.slice(index))])
    .reduce((best, lines) => (longest(lines) < longest(best) ? lines : best), [whole]);
}

/** A title's window is on the programme as it stands there, so later effects may move it. */
function titlesOf({ steps }: Programme): Subtitle[] {
  const { strip: last } = steps.at(-1) ?? {};
  const lastRetiming = steps.findLastIndex(({ spec }) => operationNamed(spec.op)?.changes === "time");
  return steps.flatMap(({ spec, input }, index) => {
    if (spec.op !== textOverlay.name || !last) return [];
    const window = windowOf(spec, input);
    const range = index > lastRetiming ? window : translate(window, input.clock(), last.clock());
    if (!range || lengthOf(range) <= 0) return [];
    const { rate } = index > lastRetiming ? input : last;
    return { ...toInterval(range, rate), lines: String(spec.text).split(/[\n\r\p{Zl}\p{Zp}]/u) };
  });
}

function windowOf(spec: OperationSpec, { rate, frames }: Strip): Range {
  const { start, stop } = windowField.nullable().parse(spec.window) ?? {};
  const frameAt = (seconds: number): number => clamp(toFrames(seconds, rate), 0, frames);
  return { from: frameAt(start ?? 0), to: frameAt(stop ?? Infinity) };
}
