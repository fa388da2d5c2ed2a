import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findFacesInScenes } from "../../src/analysis/faces.ts";
import { wholeOf } from "../../src/compose/strip.ts";
import { unwatched } from "../../src/core/task.ts";
import { FACE_MODEL, openFaceDetector } from "../../src/models/faces/index.ts";
import { shotsIn } from "../../src/operations/tracking/cuts.ts";
import { faceCrop } from "../../src/operations/tracking/face-crop.ts";
import { watch } from "../../src/operations/tracking/watch.ts";
import { CORPUS } from "../support/folders.ts";
import { testRuntime } from "../support/runtime.ts";
import { framesIn, stripOf } from "../support/strips.ts";
import { folderWith } from "./supplied-model.ts";

const models = folderWith(FACE_MODEL);

describe.skipIf(!models)("faces in real footage", () => {
  const context = { runtime: testRuntime({ REELWRIGHT_MODELS: models }), task: unwatched() };

  test.each([
    ["awkward/screencast-webcam-720p.mp4", true],
    ["speech/faces-crowd-1080p.mp4", true],
    ["speech/talking-head-vertical-hevc.mp4", true],
    ["awkward/gopro-max.mp4", false],
    ["awkward/odd-height-720x405.mpg", false],
    ["awkward/h264-444.mp4", false],
  ])("%s has a face: %s", async (file, expected) => {
    const source = await context.runtime.open(join(CORPUS, file));
    expect(await findFacesInScenes(context.runtime, source, [wholeOf(source)], unwatched())).toEqual([
      expected,
    ]);
  });

  test("the off-centre presenter's head is wholly inside a 9:16 crop in every frame", async () => {
    const source = await stripOf(join(CORPUS, "speech/presenter-offcentre-720p.ts"));
    const frames = await framesIn(await faceCrop.apply(source, { op: "face_crop" }, context));
    expect(frames).toHaveLength(source.frames);
    // He stands before plain blue, so no model is needed to see where his head is, even as the clip fades in.
    const headColumns = (frame) => {
      const row = Array.from({ length: frame.width }, (_, x) => frame.at(x, 150));
      const [red, , blue] = row[0];
      return row.flatMap((colour, x) => (colour[2] - colour[0] < (blue - red) / 2 ? [x] : []));
    };
    const visible = frames.filter((frame) => frame.at(0, 0)[2] - frame.at(0, 0)[0] > 10);
    expect(visible.length).toBeGreaterThan(frames.length - 10);
    for (const columns of visible.map(headColumns)) {
      expect(columns.length).toBeGreaterThan(90);
      expect(columns[0]).toBeGreaterThan(40);
      expect(columns.at(-1)).toBeLessThan(404 - 40);
    }
  });

  test("the cuts that the camera jumps at are the true ones", async () => {
    const strip = await stripOf(join(CORPUS, "shots/bikes.mp4"));
    const search = { model: "faces", open: openFaceDetector, size: strip.size, interval: 100 };
    const [{ changes, looks }] = await watch(strip, [wholeOf(strip)], search, context);
    const starts = shotsIn(wholeOf(strip), changes).map(({ from }) => from);
    expect(starts).toEqual([0, 30, 76, 137, 187, 242]);
    expect(looks.map(({ frame }) => frame)).toEqual(expect.arrayContaining(starts));
  });
});
