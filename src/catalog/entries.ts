import { type Flaw, nearDuplicates } from "../analysis/quality.ts";
import { cachedShotLooks } from "../analysis/sight/index.ts";
import { areAlike, type Look } from "../analysis/sight/look.ts";
import { unpackVector } from "../analysis/sight/packed.ts";
import { transcriptSoFar } from "../analysis/speech.ts";
import { memo } from "../core/memo.ts";
import { firstIndex, roundTo } from "../core/numbers.ts";
import { centredIn, textOf, type Word } from "../core/speech.ts";
import { type Interval, lengthOf, shownSeconds, toInterval, toSeconds } from "../core/time.ts";
import { isStill, type Source } from "../media/source.ts";
import type { ProjectContext } from "../project/context.ts";
import type { Scene } from "./scenes.ts";
import { passagesOf, wordsBetween } from "./sentences.ts";
import { namesAmong } from "./speakers.ts";
import { stagesFor } from "./stages/index.ts";
import type { Describer } from "./stages/stage.ts";

/** A scene as the catalog shows it. A flag whose stage has not run is null. */
export interface CatalogEntry {
  id: string;
  source: string;
  start: number;
  end: number;
  duration: number;
  shot_type: string | null;
  caption: string;
  transcript: string;
  has_speech: boolean | null;
  has_faces: boolean | null;
  /** The rest are left out when there is nothing to say. */
  speakers?: string[];
  subjects?: string[];
  /** What the picture model sees, for a scene with no caption. */
  tags?: string[];
  /** A long shot's best few seconds: sharp, steady, and with something happening. */
  best?: Interval;
  sound?: string[];
  flaws?: readonly Flaw[];
  /** In a screen recording: the longest stretches in which nothing happens, and the seconds of them all. */
  idle?: Interval[];
  idle_seconds?: number;
  duplicate_of?: string;
  still?: true;
  captured_at?: string;
  /** For a scene with more speech than an excerpt holds. */
  passages?: { start: number; end: number; first_word: number; last_word: number; text: string }[];
}

export const EXCERPT_LENGTH = 280;
const PASSAGE_SECONDS = 45;

/** The words of a scene, and the index of the first. Undefined if there is no transcript. */
export function wordsOf(
  context: ProjectContext,
  scene: Scene,
): { words: Word[]; firstWord: number } | undefined {
  const { source } = scene;
  const transcript = scene.words
    ? context.project.transcripts.holding(source, scene.words.from)
    : context.knownTranscript(source);
  if (!transcript) return source.sound ? undefined : { words: [], firstWord: 0 };
  const { from, to } = scene.words
    ? { from: scene.words.from - transcript.firstWord, to: scene.words.to + 1 - transcript.firstWord }
    : wordsBetween(transcript.words, toSeconds(scene.from, source.rate), toSeconds(scene.to, source.rate));
  return { words: transcript.words.slice(from, to), firstWord: transcript.firstWord + from };
}

/** Describes scenes in full, from whatever has been analysed so far. */
export function entriesOf(context: ProjectContext, scenes: readonly Scene[]): CatalogEntry[] {
  const describers = new Map<Source, Describer[]>();
  const twins = twinsAmong(context, scenes);
  return scenes.map((scene): CatalogEntry => {
    const { id, source, shot } = scene;
    const shots = context.media.shotsOf(source);
    const stages = memo(describers, source, () =>
      stagesFor(source).flatMap(
        (stage) => stage.describe?.(context.runtime, { source, shots, hints: {} }) ?? [],
      ),
    );
    const index = firstIndex(shots, ({ to }) => to > shot.from);
    const speech = wordsOf(context, scene);
    const transcript = textOf(speech?.words ?? draftedWords(context, scene));
    const known = context.knownTranscript(source)?.speakers;
    const speakers = speech && known ? namesAmong(speech.words, known) : [];
    const entry: CatalogEntry = {
      id,
      source: source.path,
      start: shownSeconds(scene.from, source.rate),
      end: shownSeconds(scene.to, source.rate),
      duration: shownSeconds(lengthOf(scene), source.rate),
      shot_type: null,
      caption: "",
      transcript,
      has_speech: speech ? speech.words.length > 0 : null,
      has_faces: source.picture ? null : false,
    };
    return {
      ...Object.assign(entry, ...stages.map((describe) => describe(scene, index))),
      ...(speakers.length > 0 && { speakers }),
      ...(shot.best &&
        !scene.words && { best: { start: roundTo(shot.best.start, 3), end: roundTo(shot.best.end, 3) } }),
      ...(shot.flaws.length > 0 && { flaws: shot.flaws }),
      ...(twins.has(scene) && { duplicate_of: twins.get(scene) }),
      ...(isStill(source) && { still: true }),
      ...(source.capturedAt && index === 0 && { captured_at: source.capturedAt.replace(/\.\d+/, "") }),
      ...(speech &&
        transcript.length > EXCERPT_LENGTH &&
        !scene.words && { passages: passagesIn(speech.words, speech.firstWord) }),
    };
  });
}

/** What has been heard of a scene whose source is being transcribed. */
function draftedWords({ runtime }: ProjectContext, { source, from, to }: Scene): Word[] {
  const { start, end } = toInterval({ from, to }, source.rate);
  return centredIn(transcriptSoFar(runtime, source)?.words ?? [], start, end);
}

function passagesIn(words: readonly Word[], firstWord: number): CatalogEntry["passages"] {
  return passagesOf(words, PASSAGE_SECONDS).map(({ start, end, first, last, text }) => ({
    start: roundTo(start, 2),
    end: roundTo(end, 2),
    first_word: firstWord + first,
    last_word: firstWord + last,
    text,
  }));
}

/** For each shot that looks like an earlier one, that one's id. */
function twinsAmong({ runtime, media }: ProjectContext, scenes: readonly Scene[]): Map<Scene, string> {
  const shots = scenes.filter(({ source, words }) => source.picture && !words);
  const looks = new Map<Source, Look[]>();
  const vectors = shots.map(({ source, shot }) => {
    const known = memo(looks, source, () => cachedShotLooks(runtime, source, media.shotsOf(source)) ?? []);
    const look = known[firstIndex(known, ({ frame }) => frame >= shot.from)];
    return look && unpackVector(look.vector);
  });
  const earlier = nearDuplicates(
    shots.map(({ shot }) => shot.signature),
    (index, other) => {
      const [a, b] = [vectors[index], vectors[other]];
      return a && b && areAlike(a, b);
    },
  );
  return new Map(
    shots.flatMap((scene, index) => {
      const twin = shots[earlier[index] ?? -1];
      return twin ? [[scene, twin.id] as const] : [];
    }),
  );
}
