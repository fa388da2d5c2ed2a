import type { VoiceActivity } from "../../analysis/voice/activity.ts";
import { findVoiceActivity, hasVoice, voiceActivityKey } from "../../analysis/voice/activity.ts";
import { toInterval } from "../../core/time.ts";
import { findModelFile } from "../../models/download.ts";
import { openVoiceDetector, VOICE_MODEL } from "../../models/voice/index.ts";
import type { Stage } from "./stage.ts";

export const voiceStage: Stage = {
  name: "voice",
  needs: "sound",
  weight: 1,
  model: {
    name: () => "Voice model",
    megabytes: 6,
    find: (settings) => findModelFile(VOICE_MODEL, settings),
    fetch: openVoiceDetector,
  },
  keys: (_, { source }) => [voiceActivityKey(source)],
  run: (runtime, { source }, task) => findVoiceActivity(runtime, source, task),
  describe({ cache }, { source }) {
    const activity = cache.get<VoiceActivity>(voiceActivityKey(source));
    return (scene) => {
      const { start, end } = toInterval(scene, source.rate);
      // Somebody speaks there even if no word could be made out.
      return activity && hasVoice(activity, start, end) ? { has_speech: true } : {};
    };
  },
};
