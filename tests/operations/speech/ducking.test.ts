import { expect, it } from "vitest";
import { unwatched } from "../../../src/core/task.ts";
import { SAMPLE_RATE } from "../../../src/core/time.ts";
import { duckingGain } from "../../../src/operations/speech/ducking.ts";
import { testRuntime } from "../../support/runtime.ts";
import { spokenFixture } from "../../support/speech.ts";
import { stripOf } from "../../support/strips.ts";

const resources = { runtime: testRuntime(), task: unwatched(), transcriptOf: async () => ({ words: [] }) };

it("ducks under a voice that has no words, but not in a pause or where it is muted", async () => {
  const mute = { op: "volume_adjust", volume: 0, window: { start: 8 } };
  const strip = await stripOf(spokenFixture("speech").file, [mute]);
  const gain = await duckingGain(strip, { amount: 0.75, attack: 0.1, release: 0.1 }, resources);
  expect([1.5, 3.7, 5.5, 9.5].map((time) => gain(time * SAMPLE_RATE))).toEqual([0.25, 1, 0.25, 1]);
});
