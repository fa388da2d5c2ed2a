import { captionKey, captionScenes } from "../analysis/captions.ts";
import { facesKey, findFacesInScenes } from "../analysis/faces.ts";
import type { Shot } from "../analysis/shots/index.ts";
import { labelSound, soundLabelsKey } from "../analysis/sound-labels.ts";
import type { SpeechHints } from "../analysis/speech.ts";
import type { Task } from "../core/task.ts";
import type { Source } from "../media/source.ts";
import type { Key } from "../runtime/cache.ts";
import type { Library } from "./library.ts";

/** A source whose shots are known. */
export interface Subject {
  library: Library;
  source: Source;
  shots: readonly Shot[];
  hints: SpeechHints;
}

/** A step of analysis that the catalog can do without. */
export interface Stage {
  name: "speech" | "faces" | "sound" | "captions";
  /** videopython's name for it. */
  analyzer: string;
  /** Its usual share of the time. */
  weight: number;
  appliesTo(source: Source): boolean;
  /** The cache entries that hold its results. */
  keys(subject: Subject): Key[];
  /** For a stage whose results are not in the cache. */
  isStored?(subject: Subject): boolean;
  run(subject: Subject, task: Task): Promise<unknown>;
}

const hasSound = (source: Source): boolean => source.sound !== null;
const hasPicture = (source: Source): boolean => source.picture !== null;

export const STAGES: readonly Stage[] = [
  {
    name: "sound",
    analyzer: "audio_classifier",
    weight: 1,
    appliesTo: hasSound,
    keys: ({ source }) => (source.sound ? [soundLabelsKey(source, source.sound)] : []),
    run: ({ library, source, shots }, task) => labelSound(library.shelves.runtime, source, shots, task),
  },
  {
    name: "speech",
    analyzer: "audio_to_text",
    weight: 5,
    appliesTo: hasSound,
    // A transcript is kept in the project, since plans refer to its words.
    keys: () => [],
    isStored({ library, source, hints }) {
      const known = library.knownTranscript(source);
      const wanted = library.recipe(hints);
      // A call without hints keeps a transcript that was made with some.
      const hasHints = Boolean(hints.language || hints.vocabulary?.length);
      return known?.model === wanted.model && (!hasHints || known.hints === wanted.hints);
    },
    run: ({ library, source, hints }, task) => library.transcribe(source, hints, task),
  },
  {
    name: "faces",
    analyzer: "face_tracker",
    weight: 1,
    appliesTo: hasPicture,
    keys: ({ source, shots }) => [facesKey(source, shots)],
    run: ({ library, source, shots }, task) =>
      findFacesInScenes(library.shelves.runtime, source, shots, task),
  },
  {
    name: "captions",
    analyzer: "scene_vlm",
    weight: 2,
    appliesTo: hasPicture,
    keys: ({ library, source, shots }) =>
      shots.map((shot) => captionKey(library.shelves.runtime, source, shot)),
    run: ({ library, source, shots }, task) => captionScenes(library.shelves.runtime, source, shots, task),
  },
];

export function isDone(stage: Stage, subject: Subject): boolean {
  const { cache } = subject.library.shelves.runtime;
  return stage.isStored?.(subject) ?? stage.keys(subject).every((key) => cache.get(key) !== undefined);
}

/** How a stage went, as videopython reports it. */
export interface Outcome {
  analyzer: string;
  status: "completed" | "skipped" | "failed";
  reason: "disabled" | "execution_failed" | null;
}

export function outcomesOf(statusOf: (stage: Stage) => Outcome["status"]): Outcome[] {
  const reasons = { completed: null, skipped: "disabled", failed: "execution_failed" } as const;
  const shots = { analyzer: "semantic_scene_detector", status: "completed" } as const;
  const others = STAGES.map((stage) => ({ analyzer: stage.analyzer, status: statusOf(stage) }));
  return [shots, ...others].map((outcome) => ({ ...outcome, reason: reasons[outcome.status] }));
}
