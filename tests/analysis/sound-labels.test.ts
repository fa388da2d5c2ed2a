import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { cachedSoundLabels, labelSound, labelsOf } from "../../src/analysis/sound-labels.ts";
import { unwatched } from "../../src/core/task.ts";
import { SOUND_MODEL } from "../../src/models/sound-classes/index.ts";
import { scratchFolder } from "../support/folders.ts";
import { numberedClip } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";

/** At this rate a frame is a patch. */
const RATE = { num: 40, den: 39 };
const times = (count, heard) => Array(count).fill(heard);
const labels = (patches, from = 0, to = patches.length) => labelsOf(patches, { from, to }, RATE);

test("pauses do not make a talk silent, and the longest sound comes first", () => {
  const talk = [...times(6, { music: 0.9 }), ...times(9, { speech: 0.9 }), ...times(7, { silence: 1 })];
  expect(labels(talk)).toEqual(["speech", "music"]);
  expect(labels(talk, 16, 30)).toEqual(["silence"]);
});

test("a short event counts in a long scene only if the model is sure of it", () => {
  const talk = times(600, { speech: 0.9 });
  expect(labels([...talk, ...times(3, { applause: 0.9, rain: 0.4 })])).toEqual(["speech", "applause"]);
});

test("a file without sound is silent, and a damaged model is named", async () => {
  const models = scratchFolder();
  const model = join(models, basename(SOUND_MODEL.url));
  writeFileSync(model, "not a model");
  const runtime = testRuntime({ REELWRIGHT_MODELS: models });
  const scenes = [{ from: 0, to: 30 }];

  const mute = await runtime.open(await numberedClip({ seconds: 1, sound: null }));
  expect(cachedSoundLabels(runtime, mute, scenes)).toEqual([["silence"]]);
  expect(await labelSound(runtime, mute, scenes, unwatched())).toEqual([["silence"]]);

  const loud = await runtime.open(await numberedClip({ seconds: 1 }));
  await expect(labelSound(runtime, loud, scenes, unwatched())).rejects.toMatchObject({
    problem: { code: "model_unusable", value: model },
  });
  expect(cachedSoundLabels(runtime, loud, scenes)).toBeUndefined();
});
