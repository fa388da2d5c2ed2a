import { findSpeech, modelIdentity, type SpeechHints } from "../analysis/speech.ts";
import { memo } from "../core/memo.ts";
import { Failure } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { type Source, trackOf } from "../media/source.ts";
import type { Resources } from "../operations/context.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Input, Inputs } from "./inputs.ts";
import { MediaPool } from "./media-pool.ts";
import type { Project } from "./project.ts";
import type { Session } from "./session.ts";
import { noteInput } from "./staleness.ts";
import { type StoredTranscript, soundKeyOf } from "./transcripts.ts";

/** What one call works with. It keeps to its project, whichever the session opens meanwhile. */
export interface ProjectContext extends Resources {
  readonly session: Session;
  readonly project: Project;
  readonly media: MediaPool;
  /** When the call was made, in milliseconds since 1970. */
  readonly calledAt: number;
  /** Notes that the call's result depends on something, so that no call joins its job once that has changed. */
  dependOn(input: Input): void;
  /** A source's transcript, if it has one already. */
  knownTranscript(source: Source): StoredTranscript | undefined;
  /** A source's transcript, made now if it has none. */
  transcriptOf(source: Source): Promise<StoredTranscript>;
  transcriptHolding(source: Source, index: number): Promise<StoredTranscript>;
}

export function createContext(
  session: Session,
  task: Task,
  project: Project = session.project,
  inputs: Inputs = new Map(),
): ProjectContext {
  const { runtime } = session;
  const dependOn = (input: Input): void => noteInput(inputs, input, project);
  const media = new MediaPool(session, project, task, dependOn);
  const transcripts = new Map<string, StoredTranscript | undefined>();

  const knownTranscript = (source: Source): StoredTranscript | undefined =>
    memo(transcripts, trackOf(source), () => {
      const known = project.transcripts.current(source);
      if (known) dependOn({ kind: "transcript", ...soundKeyOf(source) });
      return known;
    });

  const transcriptOf = async (source: Source): Promise<StoredTranscript> => {
    const known = knownTranscript(source);
    if (known) return known;
    const words = await findSpeech(runtime, source, {}, task).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      const message = `${source.path} has no transcript. ${error.message}`;
      throw new Failure("context_source_missing", message, { value: source.path });
    });
    // An analysis with the user's own hints may have ended meanwhile, and its transcript stands.
    const made = knownTranscript(source) ?? project.transcripts.choose(source, recipeOf(runtime, {}), words);
    dependOn({ kind: "transcript", ...soundKeyOf(source) });
    return made;
  };

  const transcriptHolding = async (source: Source, index: number): Promise<StoredTranscript> => {
    const current = await transcriptOf(source);
    const isCurrent = index >= current.firstWord && index < current.firstWord + current.words.length;
    return isCurrent ? current : project.transcripts.holding(source, index);
  };

  const calledAt = performance.timeOrigin + performance.now();
  const locate = async (typed: string): Promise<string> => media.locate(typed);
  return {
    session,
    runtime,
    project,
    task,
    media,
    calledAt,
    locate,
    dependOn,
    knownTranscript,
    transcriptOf,
    transcriptHolding,
  };
}

/** What a transcript that is made now, with these hints, is stored under. */
export function recipeOf(runtime: Runtime, hints: SpeechHints): Pick<StoredTranscript, "model" | "hints"> {
  return {
    model: modelIdentity(runtime, hints),
    hints: JSON.stringify([hints.language, hints.vocabulary ?? []]),
  };
}
