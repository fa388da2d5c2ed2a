import { fingerprintOf, openSource } from "../analysis/open-source.ts";
import type { Shot } from "../analysis/shots/index.ts";
import { findSpeech, type SpeechHints } from "../analysis/speech.ts";
import { memo, once } from "../core/memo.ts";
import { Failure } from "../core/problem.ts";
import type { Task } from "../core/task.ts";
import { toFrames, toSeconds } from "../core/time.ts";
import { type Source, trackOf, withSoundTrack } from "../media/source.ts";
import { whisperIdentity } from "../models/whisper/index.ts";
import type { Footage } from "../project/footage.ts";
import type { Project } from "../project/project.ts";
import type { StoredTranscript } from "../project/transcripts.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { WorkingSet } from "./working-set.ts";

/** What a library draws on. */
export interface Shelves {
  readonly runtime: Runtime;
  readonly project: Project;
  readonly workingSet: WorkingSet;
  /** A path as it was typed, made absolute and checked to be allowed. */
  locate(path: string): Promise<string>;
}

/** One call's view of the footage. Each file is opened and checked once, however often it is named. */
export class Library {
  readonly shelves: Shelves;
  readonly task: Task;
  /** Every file that the call reads. */
  readonly inputs = new Set<string>();
  readonly working: () => Footage[] = once(() => this.shelves.workingSet.footage());
  readonly #paths = new Map<string, Promise<string>>();
  readonly #sources = new Map<string, Promise<Source>>();
  readonly #analysed = new Map<string, Promise<Source>>();
  readonly #shots = new Map<string, Shot[]>();
  readonly #transcripts = new Map<string, StoredTranscript | undefined>();

  constructor(shelves: Shelves, task: Task) {
    this.shelves = shelves;
    this.task = task;
  }

  locate(typed: string): Promise<string> {
    return memo(this.#paths, typed, async () => {
      const path = await this.shelves.locate(typed);
      this.inputs.add(path);
      return path;
    });
  }

  /** Any file, analysed or not. One in the working set must still be what was analysed. */
  async open(typed: string): Promise<Source> {
    const path = await this.locate(typed);
    const footage = this.working().find((candidate) => candidate.path === path);
    return footage ? this.sourceOf(footage) : this.#open(path);
  }

  /** The content that was analysed: where it was, or under a new name if that has been analysed too. */
  sourceOf(footage: Footage): Promise<Source> {
    return memo(this.#analysed, footage.label, async () => {
      const copies = this.shelves.project.footage.withContent(footage.fingerprint);
      let failure: unknown;
      for (const path of new Set([footage, ...copies].map((copy) => copy.path))) {
        try {
          const source = await this.#open(await this.locate(path));
          if (source.fingerprint !== footage.fingerprint) throw changed(path);
          return footage.audioTrack === null ? source : withSoundTrack(source, footage.audioTrack);
        } catch (error) {
          failure ??= error;
        }
      }
      throw failure;
    });
  }

  /** A source's scenes, on its grid. Empty if it has not been analysed. */
  shotsOf(source: Source): Shot[] {
    return memo(this.#shots, source.fingerprint, () => {
      const { rate = source.rate, shots = [] } =
        this.shelves.project.footage.scenes(source.fingerprint) ?? {};
      // Another FFmpeg may choose another grid for an irregular file, yet the scenes must keep their times.
      const regrid = (frame: number): number => toFrames(toSeconds(frame, rate), source.rate);
      return shots.map((shot) => ({
        ...shot,
        from: regrid(shot.from),
        to: regrid(shot.to),
        keyframe: regrid(shot.keyframe),
      }));
    });
  }

  /** A source's transcript, if it has one already. */
  knownTranscript(source: Source): StoredTranscript | undefined {
    return memo(this.#transcripts, trackOf(source), () => this.shelves.project.transcripts.current(source));
  }

  /** A source's transcript, made now if it has none. */
  async transcriptOf(source: Source): Promise<StoredTranscript> {
    const known = this.knownTranscript(source);
    if (known) return known;
    return this.transcribe(source, {}, this.task).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      const message = `${source.path} has no transcript. ${error.message}`;
      throw new Failure("context_source_missing", message, { value: source.path });
    });
  }

  /** Makes the transcript for these hints the source's current one. */
  async transcribe(source: Source, hints: SpeechHints, task: Task): Promise<StoredTranscript> {
    const { runtime, project } = this.shelves;
    const transcript = await findSpeech(runtime, source, hints, task);
    this.#transcripts.clear();
    return project.transcripts.choose(source, this.recipe(hints), transcript);
  }

  /** What a transcript made now, with these hints, is stored under. */
  recipe({ language, vocabulary = [] }: SpeechHints): { model: string; hints: string } {
    return {
      model: whisperIdentity(this.shelves.runtime.settings),
      hints: JSON.stringify([language, vocabulary]),
    };
  }

  /** Fails if any file has changed since this call opened it. */
  async confirmUnchanged(): Promise<void> {
    for (const opened of await Promise.allSettled(this.#sources.values())) {
      if (opened.status === "fulfilled") await this.confirm(opened.value);
    }
  }

  async confirm({ path, fingerprint }: Source): Promise<void> {
    if ((await fingerprintOf(this.shelves.runtime, path, this.task)) !== fingerprint) throw changed(path);
  }

  #open(path: string): Promise<Source> {
    return memo(this.#sources, path, () => openSource(this.shelves.runtime, path, this.task));
  }
}

export function changed(path: string): Failure {
  const message = `${path} has changed since it was analysed. Call analyze_video again, and use its new scene ids.`;
  return new Failure("source_changed", message, { value: path });
}
