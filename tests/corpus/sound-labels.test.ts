import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { cachedSoundLabels, labelSound } from "../../src/analysis/sound-labels.ts";
import { unwatched } from "../../src/core/task.ts";
import { cutAt } from "../../src/core/time.ts";
import { SOUND_MODEL } from "../../src/models/sound-classes/index.ts";
import { SOUND_LABELS } from "../../src/models/sound-classes/labels.ts";
import { readClassNames } from "../../src/models/sound-classes/tflite.ts";
import { CORPUS } from "../support/folders.ts";
import { make } from "../support/media.ts";
import { testRuntime } from "../support/runtime.ts";
import { folderWith } from "./supplied-model.ts";

const models = folderWith(SOUND_MODEL);

describe.skipIf(!models)("real sound", () => {
  test("speech, music, both, silence and a beep are told apart, each in its own scene", async () => {
    const parts = [
      "[0]atrim=10:15,asetpts=N/SR/TB[a]",
      "[1]atrim=10:15,asetpts=N/SR/TB[b]",
      "[0]atrim=20:25,asetpts=N/SR/TB[voice];[1]atrim=20:25,asetpts=N/SR/TB[bed];[voice][bed]amix[c]",
      "anullsrc=d=5[d]",
      "sine=f=1000:d=5[e]",
      "[a][b][c][d][e]concat=n=5:v=0:a=1",
    ];
    const inputs = ["speech/sonnet-librivox.mp3", "music/vibe-ace.ogg"].flatMap((file) => [
      "-i",
      join(CORPUS, file),
    ]);
    const runtime = testRuntime({ REELWRIGHT_MODELS: models });
    const source = await runtime.open(await make("medley.wav", inputs, "-filter_complex", [parts.join(";")]));
    const scenes = cutAt({ from: 0, to: 750 }, [150, 300, 450, 600]);
    const labels = await labelSound(runtime, source, scenes, unwatched());
    expect(labels.map((each) => each.toSorted())).toEqual([
      ["speech"],
      ["music"],
      ["music", "speech"],
      ["silence"],
      ["beep"],
    ]);
    expect(cachedSoundLabels(runtime, source, scenes)).toEqual(labels);
  });

  test("every class that a label names is one of the model's", () => {
    const known = readClassNames(readFileSync(join(models, basename(SOUND_MODEL.url))));
    expect(
      Object.values(SOUND_LABELS)
        .flat()
        .filter((name) => !known.includes(name)),
    ).toEqual([]);
  });
});
