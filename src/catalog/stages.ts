import { cachedCaption, captionScenes } from "../analysis/captions.ts";
import { cachedFaces, findFacesInScenes } from "../analysis/faces.ts";
import type { Shot } from "../analysis/shots/index.ts";
import { cachedSoundLabels, labelSound } from "../analysis/sound-labels.ts";
import type { SpeechHints } from "../analysis/speech.ts";
import type { Task } from "../core/task.ts";
import type { Source } from "../media/source.ts";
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
  isDone(subject: Subject): boolean;
  run(subject: Subject, task: Task): Promise<unknown>;
}

const hasSound = (source: Source): boolean => source.sound !== null;
const hasPicture = (source: Source): boolean => source.picture !== null;

export const STAGES: readonly Stage[] = [
  {
    name: "speech",
    analyzer: "audio_to_text",
    weight: 5,
    appliesTo: hasSound,
    isDone({ library, source, hints }) {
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
    isDone: ({ library, source, shots }) =>
      cachedFaces(library.shelves.workshop, source, shots) !== undefined,
    run: ({ library, source, shots }, task) =>
      findFacesInScenes(library.shelves.workshop, source, shots, task),
  },
  {
    name: "sound",
    analyzer: "audio_classifier",
    weight: 1,
    appliesTo: hasSound,
    isDone: ({ library, source, shots }) =>
      cachedSoundLabels(library.shelves.workshop, source, shots) !== undefined,
    run: ({ library, source, shots }, task) => labelSound(library.shelves.workshop, source, shots, task),
  },
  {
    name: "captions",
    analyzer: "scene_vlm",
    weight: 2,
    appliesTo: hasPicture,
    isDone: ({ library, source, shots }) =>
      shots.every((shot) => cachedCaption(library.shelves.workshop, source, shot)),
    run: ({ library, source, shots }, task) => captionScenes(library.shelves.workshop, source, shots, task),
  },
];
