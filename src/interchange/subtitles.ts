import type { Strip } from "../compose/strip.ts";
import { Findings } from "../core/findings.ts";
import { clamp } from "../core/numbers.ts";
import { type Problem, problem } from "../core/problem.ts";
import { textOf, type Word } from "../core/speech.ts";
import { lengthOf, type Range, toFrames, toSeconds } from "../core/time.ts";
import { carry, type Piece } from "../core/time-map.ts";
import { applyOperation } from "../operations/apply.ts";
import type { OperationSpec } from "../operations/definition.ts";
import { capitalized, cuesOf } from "../operations/speech/cues.ts";
import { spokenWords } from "../operations/speech/spoken-words.ts";
import { windowField } from "../operations/window.ts";
import { changesTime, type Edit, recompose } from "./edit.ts";

/** Times are seconds. */
export interface Subtitle {
  start: number;
  end: number;
  lines: string[];
}

const LINE_LENGTH = 42;

/** The programme's captions, and what is said if it is subtitled or there are no captions. */
export async function subtitlesOf(edit: Edit): Promise<{ subtitles: Subtitle[]; warnings: Problem[] }> {
  const { programme, tracks } = edit.timeline;
  const onClips = tracks.flatMap(({ clips }) => clips.flatMap(({ material }) => material.operations));
  const asked = [...programme, ...onClips].find(({ op }) => op === "add_subtitles");
  const captions = await captionsOf(edit);
  const withSpeech = asked !== undefined || captions.length === 0;
  const subtitles = [...captions, ...(withSpeech ? await speechOf(edit, asked) : [])];
  const warnings = [
    subtitles.length === 0 &&
      problem(
        "no_speech",
        "Nobody speaks and there are no captions, so the file is empty. Add captions first.",
      ),
    !withSpeech &&
      edit.strip.heard().length > 0 &&
      problem("not_carried", "The file has the captions only. For what is said too, add add_subtitles."),
    onClips.some(({ op }) => op === "text_overlay") &&
      problem("not_carried", "Text on single clips is left out. Add it to the whole programme instead.", {
        op: "text_overlay",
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

async function speechOf({ strip, composer }: Edit, asked: OperationSpec | undefined): Promise<Subtitle[]> {
  const spoken = (await spokenWords(strip, composer.resources)).filter(({ text }) => text.trim());
  const maxWords = typeof asked?.max_words_per_cue === "number" ? asked.max_words_per_cue : undefined;
  return cuesOf(asked?.capitalize === false ? spoken : capitalized(spoken), { maxWords }).map(
    ({ words, start, end }) => ({
      start,
      end: Math.min(end, toSeconds(strip.frames, strip.rate)),
      lines: twoLines(words),
    }),
  );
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

type Caption = Piece & { readonly spec: OperationSpec };

/** A caption's window is on the programme as it stands there, so later operations may move it. */
async function captionsOf(edit: Edit): Promise<Subtitle[]> {
  const { timeline, composer } = edit;
  const source = timeline.tracks.flatMap(({ clips }) => clips)[0]?.material.source;
  if (!source || !timeline.programme.some(({ op }) => op === "text_overlay")) return [];
  let strip = await recompose(edit, {
    ...timeline,
    programme: [],
    music: undefined,
    output: { fit: "contain" },
  });
  let captions: Caption[] = [];
  for (const spec of timeline.programme) {
    if (spec.op === "text_overlay") captions.push({ ...windowOf(spec, strip), at: 0, speed: 1, spec });
    if (!changesTime(spec)) continue;
    // A strip that shows its own frame numbers comes out showing the operation's time map.
    const clock = { from: 0, to: strip.frames, at: 0, speed: 1, source };
    ({ strip } = await applyOperation(
      { ...strip, seen: () => [clock] },
      spec,
      "",
      composer.resources,
      new Findings(),
    ));
    const map = strip.seen();
    captions = captions.flatMap((caption) => {
      const [first, ...rest] = carry(caption, map);
      return first ? { ...first, to: (rest.at(-1) ?? first).to } : [];
    });
  }
  return captions
    .filter((caption) => lengthOf(caption) > 0)
    .map(({ from, to, spec }) => ({
      start: toSeconds(from, strip.rate),
      end: toSeconds(to, strip.rate),
      lines: String(spec.text).split(/[\n\r\p{Zl}\p{Zp}]/u),
    }));
}

function windowOf(spec: OperationSpec, { rate, frames }: Strip): Range {
  const { start, stop } = windowField.nullable().parse(spec.window) ?? {};
  const frameAt = (seconds: number): number => clamp(toFrames(seconds, rate), 0, frames);
  return { from: frameAt(start ?? 0), to: frameAt(stop ?? Infinity) };
}
