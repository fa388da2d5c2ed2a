import { readFile, writeFile } from "node:fs/promises";
import type { Shot } from "../analysis/shots/index.ts";
import { changed, type Library } from "../catalog/library.ts";
import { isDone, type Outcome, outcomesOf, STAGES, type Subject } from "../catalog/stages.ts";
import { digest } from "../core/digest.ts";
import { Failure, messageOf } from "../core/problem.ts";
import type { Transcript } from "../core/speech.ts";
import { type Task, unwatched } from "../core/task.ts";
import type { Rate } from "../core/time.ts";
import { type Source, withSoundTrack } from "../media/source.ts";
import { OutputFile } from "./output-file.ts";
import type { Session } from "./session.ts";

export interface SavedAnalysis {
  path: string;
  source: string;
  config: { enabled_analyzers: string[] };
  provenance: { format_version: number; source_sha256: string; models: Record<string, string> };
  analyzers: Outcome[];
}

/** What the file holds, beside its format's name and a checksum. */
interface Content {
  source: string;
  sha256: string;
  audio_track: number | null;
  rate: Rate;
  shots: readonly Shot[];
  transcript: (Transcript & { model: string; hints: string }) | null;
  /** The other stages' results, by the digests of their cache keys. */
  results: Record<string, unknown>;
}

const FORMAT = "reelwright-analysis";
const FORMAT_VERSION = 1;

/** Saves all that is known of a source as JSON, so that another home need not analyse it. */
export async function exportAnalysis(
  session: Session,
  request: { source: string; output_path: string; overwrite?: boolean },
  task: Task = unwatched(),
): Promise<SavedAnalysis> {
  const library = session.library(task);
  const source = await library.open(request.source);
  const subject = subjectOf(library, source);
  if (subject.shots.length === 0)
    throw new Failure(
      "not_analysed",
      `${source.path} has not been analysed. Call analyze_video on it first.`,
      { value: source.path },
    );
  const known = library.knownTranscript(source);
  const keys = STAGES.flatMap((stage) => stage.keys(subject));
  const content: Content = {
    source: source.path,
    sha256: source.fingerprint,
    audio_track: library.working().find(({ path }) => path === source.path)?.audioTrack ?? null,
    rate: source.rate,
    shots: subject.shots,
    transcript: known
      ? { model: known.model, hints: known.hints, language: known.language, words: known.words }
      : null,
    results: Object.fromEntries(keys.map((key) => [digest(key), session.runtime.cache.get(key)])),
  };
  const file = await OutputFile.at(session, library, request.output_path, ".json", request.overwrite);
  await file.write((path) =>
    writeFile(
      path,
      JSON.stringify({ format: FORMAT, version: FORMAT_VERSION, checksum: digest(content), content }),
    ),
  );
  return summary(file.path, subject);
}

/** Adds a saved analysis to the working set, once its source has proved to be unchanged. No model runs. */
export async function importAnalysis(
  session: Session,
  request: { path: string; source?: string | undefined },
  task: Task = unwatched(),
): Promise<SavedAnalysis> {
  const library = session.library(task);
  const { project, workingSet, runtime } = library.shelves;
  const path = await library.locate(request.path);
  const { audio_track, rate, shots, transcript, results, ...content } = await readContent(path);
  const file = await library.open(request.source ?? content.source);
  if (file.fingerprint !== content.sha256) throw changed(file.path);
  const source = audio_track === null ? file : withSoundTrack(file, audio_track);
  workingSet.add(project.footage.register({ ...source, rate }, shots, audio_track ?? undefined));
  if (transcript)
    project.transcripts.choose(source, { model: transcript.model, hints: transcript.hints }, transcript);
  const subject = subjectOf(library, source);
  for (const key of STAGES.flatMap((stage) => stage.keys(subject))) {
    if (digest(key) in results) runtime.cache.set(key, results[digest(key)]);
  }
  workingSet.analyses++;
  return summary(path, subject);
}

async function readContent(path: string): Promise<Content> {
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
  if (!saved.content || digest(saved.content) !== saved.checksum) throw refuse("has been edited or damaged");
  return saved.content;
}

function subjectOf(library: Library, source: Source): Subject {
  return { library, source, shots: library.shotsOf(source), hints: {} };
}

function summary(path: string, subject: Subject): SavedAnalysis {
  const { library, source } = subject;
  const model = library.knownTranscript(source)?.model;
  const analyzers = outcomesOf((stage) => {
    const isThere = stage.name === "speech" ? model !== undefined : isDone(stage, subject);
    return stage.appliesTo(source) && isThere ? "completed" : "skipped";
  });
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
