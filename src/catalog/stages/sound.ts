import { cachedSoundLabels, labelSound, soundLabelsKey } from "../../analysis/sound-labels.ts";
import { findModelFile } from "../../models/download.ts";
import { onGithub } from "../../models/github.ts";
import { openSoundClassifier, SOUND_MODEL } from "../../models/sound-classes/index.ts";
import type { Stage } from "./stage.ts";

export const soundStage: Stage = {
  name: "sound",
  analyzer: "audio_classifier",
  needs: "sound",
  weight: 1,
  fullProfileOnly: true,
  model: {
    name: () => "Sound model",
    megabytes: 4,
    find: (settings) => findModelFile(onGithub(SOUND_MODEL, settings), settings),
    fetch: openSoundClassifier,
  },
  keys: (_, { source }) => (source.sound ? [soundLabelsKey(source, source.sound)] : []),
  run: (runtime, { source, shots }, task) => labelSound(runtime, source, shots, task),
  describe(runtime, { source, shots }) {
    const labels = cachedSoundLabels(runtime, source, shots);
    return (_, shot) => (labels ? { sound: labels[shot] } : {});
  },
};
