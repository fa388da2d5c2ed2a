import { findSpeech } from "../../analysis/speech.ts";
import type { Transcript } from "../../core/speech.ts";
import type { Task } from "../../core/task.ts";
import type { Source } from "../../media/source.ts";
import { builtFolder, installWhisper } from "../../models/whisper/index.ts";
import { recipeOf } from "../../project/context.ts";
import { type Correction, differences } from "../../project/corrections.ts";
import { type StoredTranscript, SUBTITLES } from "../../project/transcripts.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Stage } from "./stage.ts";

export const speechStage: Stage<Transcript> = {
  name: "speech",
  analyzer: "audio_to_text",
  needs: "sound",
  weight: 5,
  model: {
    name: ({ whisperModel }) => `Speech model (${whisperModel})`,
    megabytes: 290,
    find: builtFolder,
    fetch: installWhisper,
  },
  keys: () => [],
  run: (runtime, { source, hints }, task) => findSpeech(runtime, source, hints, task),
  stored: {
    has({ runtime, project }, { source, hints }) {
      const known = project.transcripts.current(source);
      if (known?.model === SUBTITLES) return !hints.vocabulary?.length;
      const wanted = recipeOf(runtime, hints);
      if (hints.language || hints.vocabulary?.length)
        return known?.model === wanted.model && known.hints === wanted.hints;
      // A call without hints keeps a transcript that was made with some, or whose corrections are not on record.
      return known?.model === wanted.model || known?.corrections === null;
    },
    async save({ runtime, project }, { source, hints }, transcript, task) {
      const earlier = project.transcripts.predecessor(source);
      const unrecorded =
        earlier?.corrections === null ? await findCorrections(runtime, source, earlier, task) : [];
      const { id } = project.transcripts.choose(source, recipeOf(runtime, hints), transcript);
      project.transcripts.correct(id, unrecorded);
    },
  },
};

/** Corrections that are not on record show as the words that differ when the sound is heard again in the same way. */
async function findCorrections(
  runtime: Runtime,
  source: Source,
  { words, hints }: StoredTranscript,
  task: Task,
): Promise<Correction[]> {
  const [language, vocabulary] = JSON.parse(hints);
  const heard = await findSpeech(runtime, source, { language: language ?? undefined, vocabulary }, task);
  return differences(heard.words, words);
}
