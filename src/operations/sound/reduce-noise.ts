import { readCleaned } from "../../analysis/noise/cleaned.ts";
import { defineEffect } from "../definition.ts";
import { fraction } from "../fields.ts";
import { nonVoiceTest, playedTest, withSoundIn, withSourcesProcessed } from "./sources.ts";

export const reduceNoise = defineEffect({
  name: "reduce_noise",
  summary: "Removes noise and hum from voices. Their level and timing stay as they are.",
  fields: {
    strength: fraction
      .default(0.85)
      .describe("0.5 turns the noise down by up to 12 dB, and 1 removes all it can."),
  },
  example: {},
  follows: "sound",
  apply(strip, window, { strength }, { runtime }) {
    if (strength === 0) return strip;
    const kept = (1 - strength) ** 2;
    const isNonVoice = nonVoiceTest(strip);
    const isPlayed = playedTest(strip, window);
    const cleaned = withSourcesProcessed(strip, {
      comesFirst: true,
      async apply(samples, source, range, signal) {
        if (isNonVoice(source)) return;
        const clean = await readCleaned(source, range, { runtime, signal, isPlayed });
        for (let at = 0; at < samples.length; at++)
          samples[at] = kept * (samples[at] ?? 0) + (1 - kept) * (clean[at] ?? 0);
      },
    });
    return withSoundIn(strip, window, cleaned);
  },
});
