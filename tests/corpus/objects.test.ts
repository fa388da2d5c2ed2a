import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { unwatched } from "../../src/core/task.ts";
import { overlapOf } from "../../src/models/objects/detection.ts";
import { OBJECT_MODEL_NAME, objectPictureSize, openObjectDetector } from "../../src/models/objects/index.ts";
import { watch } from "../../src/operations/tracking/watch.ts";
import { CORPUS } from "../support/folders.ts";
import { testRuntime } from "../support/runtime.ts";
import { stripOf } from "../support/strips.ts";

describe.skipIf(!CORPUS)("objects in real footage", () => {
  const resources = { runtime: testRuntime(), task: unwatched() };

  test.each([
    ["awkward/android-vfr-1080p.mp4", 10, "dog", { x: 0.17, y: 0.1, width: 0.45, height: 0.7 }],
    ["speech/presenter-offcentre-720p.ts", 60, "person", { x: 0.61, y: 0.07, width: 0.38, height: 0.93 }],
    ["shots/bikes.mp4", 230, "bicycle", { x: 0.42, y: 0.05, width: 0.43, height: 0.7 }],
  ])("%s shows, on frame %i, a %s", async (file, frame, label, box) => {
    const strip = await stripOf(join(CORPUS, file));
    const size = objectPictureSize(strip.size, 512 * 288);
    const search = { model: OBJECT_MODEL_NAME, open: openObjectDetector, size, interval: 1 };
    const [{ looks }] = await watch(strip, [{ from: frame, to: frame + 1 }], search, resources);
    const surest = looks[0].found.find((found) => found.label === label);
    expect(surest.score).toBeGreaterThan(0.5);
    expect(overlapOf(surest, box)).toBeGreaterThan(0.7);
  });
});
