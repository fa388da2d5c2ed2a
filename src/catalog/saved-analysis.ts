import { readFile } from "node:fs/promises";
import type { Shot } from "../analysis/shots/index.ts";
import { digest } from "../core/digest.ts";
import { nestsTooDeeply } from "../core/json.ts";
import { Failure, messageOf } from "../core/problem.ts";
import type { Transcript } from "../core/speech.ts";
import type { Rate } from "../core/time.ts";
import { asOneMicrophone, type Source } from "../media/source.ts";
import type { ProjectContext } from "../project/context.ts";
import { differences } from "../project/corrections.ts";
import { changedSinceAnalysis } from "../project/media-pool.ts";
import type { Project } from "../project/project.ts";
import { joinedSpeakers } from "../project/speakers.ts";
import { type StoredTranscript, SUBTITLES } from "../project/transcripts.ts";
import type { Key } from "../runtime/cache.ts";
import type { Outcome } from "./stages/index.ts";
import { isDone, outcomesOf, stagesFor } from "./stages/index.ts";
import type { Stage, StageInput } from "./stages/stage.ts";

export interface SavedAnalysis {
  path: string;
  source: string;
  config: { enabled_analyzers: string[] };
  provenance: { format_version: number; source_sha256: string; models: Record<string, string> };
  analyzers: Outcome[];
}

/** What the file holds, beside its format's name and a checksum. */
interface SavedContent {
  source: string;
  sha256: string;
  audio_track: number | null;
  rate: Rate;
  shots: readonly Shot[];
  transcript:
    | (Transcript &
        Pick<StoredTranscript, "model" | "hints"> &
        Partial<Pick<StoredTranscript, "corrections" | "uncorrected" | "translations" | "speakers">>)
    | null;
  /** The other stages' results, by the digests of their cache keys. */
  results: Record<string, unknown>;
}

const FORMAT = "reelwright-analysis";
const FORMAT_VERSION = 1;

/** All that is known of a source, as JSON text, so that another home need not analyse it. */
export function analysisText(context: ProjectContext, source: Source): string {
  const { runtime, project } = context;
  const input = inputOf(context, source);
  if (input.shots.length === 0) {
    const message = `${source.path} has not been analysed. Call analyze_video on it first.`;
    throw new Failure("not_analysed", message, { value: source.path });
  }
  const known = context.knownTranscript(source);
  const keys = stagesFor(source).flatMap((stage) => stage.keys(runtime, input));
  const content: SavedContent = {
    source: source.path,
    sha256: source.fingerprint,
    audio_track: project.assets.assetFor(source).audioTrack,
    rate: source.rate,
    shots: input.shots,
    transcript: known
      ? {
          model: known.model,
          hints: known.hints,
          language: known.language,
          words: known.words,
          corrections: known.corrections,
          uncorrected: known.uncorrected,
          translations: known.translations,
          speakers: known.speakers,
        }
      : null,
    results: Object.fromEntries(keys.map((key) => [digest(key), runtime.cache.get(key)])),
  };
  return JSON.stringify({ format: FORMAT, version: FORMAT_VERSION, checksum: digest(content), content });
}

/** Adds a saved analysis to the working set, once its source has proved to be unchanged. No model runs. */
export async function loadAnalysis(
  context: ProjectContext,
  path: string,
  movedTo: string | undefined,
): Promise<Source> {
  const { runtime, project, media } = context;
  const { audio_track, rate, shots, transcript, results, ...content } = await readContent(path);
  const file = await media.open(movedTo ?? content.source);
  if (file.fingerprint !== content.sha256) throw changedSinceAnalysis(file.path);
  const source = media.onTrack(file, audio_track ?? undefined);
  project.shots.save(source.fingerprint, rate, shots);
  project.workingSet.add(project.assets.saveAnalysed(source, audio_track ?? undefined));
  if (transcript) loadTranscript(project, source, transcript);
  const input = inputOf(context, source);
  const keysOf = (heard: Source): Key[] =>
    stagesFor(source).flatMap((stage) => stage.keys(runtime, { ...input, source: heard }));
  // Earlier versions heard a file with a person on each channel as one microphone.
  const earlier = keysOf(asOneMicrophone(source));
  for (const [index, key] of keysOf(source).entries()) {
    const saved = [key, earlier[index] ?? key].map((each) => digest(each)).find((name) => name in results);
    if (saved) runtime.cache.set(key, results[saved]);
  }
  project.workingSet.noteAnalysis(source.path);
  return source;
}

/** Keeps the corrections, translations and speakers of both the file and the project. Where they differ, the project's stand. */
function loadTranscript(
  { transcripts }: Project,
  source: Source,
  saved: NonNullable<SavedContent["transcript"]>,
): void {
  const { model, hints, corrections = null, translations = {} } = saved;
  const own = transcripts.current(source);
  // The user's subtitles stay, and corrections that are not on record would be lost with their transcript.
  const stays = own?.corrections === null || (own?.model === SUBTITLES && model !== SUBTITLES);
  const { id, words } =
    own && stays ? own : transcripts.choose(source, { model, hints }, { ...saved, corrections });
  const theirs = stays ? [] : differences(words, saved.words);
  if (theirs.length > 0) transcripts.correct(id, [...theirs, ...(own?.corrections ?? [])]);
  for (const [language, lines] of Object.entries(translations))
    transcripts.translate(id, language, [...lines, ...(own?.translations[language] ?? [])]);
  const { speakers } = saved;
  if (speakers) transcripts.changeSpeakers(id, (ours) => joinedSpeakers(speakers, ours));
}

async function readContent(path: string): Promise<SavedContent> {
  const refuse = (cause: string): Failure =>
    new Failure("analysis_unreadable", `${path} ${cause}. Call analyze_video on the source instead.`, {
      field: "path",
      value: path,
    });
  const saved = await readFile(path, "utf8")
    .then((text) => JSON.parse(text.trim()))
    .catch((error: unknown) => Promise.reject(refuse(`cannot be read as JSON (${messageOf(error)})`)));
  if (saved?.format !== FORMAT) throw refuse("was not written by this server's export_analysis");
  if (saved.version !== FORMAT_VERSION) throw refuse("was written by a later Reelwright");
  if (!saved.content || nestsTooDeeply(saved) || digest(saved.content) !== saved.checksum)
    throw refuse("has been edited or damaged");
  return saved.content;
}

function inputOf({ project }: ProjectContext, source: Source): StageInput {
  return { source, shots: project.shots.of(source), hints: {} };
}

/** What a saved analysis at `path` holds, as videopython reports it. */
export function summaryOf(path: string, source: Source, context: ProjectContext): SavedAnalysis {
  const model = context.project.transcripts.current(source)?.model;
  const input = inputOf(context, source);
  const isThere = (stage: Stage): boolean =>
    stage.stored ? model !== undefined : isDone(stage, input, context);
  const analyzers = outcomesOf((stage) =>
    stagesFor(source).includes(stage) && isThere(stage) ? "completed" : "skipped",
  );
  return {
    path,
    source: source.path,
    config: {
      enabled_analyzers: analyzers
        .filter(({ status }) => status === "completed")
        .map(({ analyzer }) => analyzer),
    },
    provenance: {
      format_version: FORMAT_VERSION,
      source_sha256: source.fingerprint,
      models: model ? { audio_to_text: model } : {},
    },
    analyzers,
  };
}
