import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { labelsOf, tally } from "../../bench/shots-truth.ts";
import { findShots } from "../../src/analysis/shots/index.ts";
import { unwatched } from "../../src/core/task.ts";
import { CORPUS } from "../support/folders.ts";
import { testRuntime } from "../support/runtime.ts";

describe.skipIf(!CORPUS)("shots in real footage", () => {
  const runtime = testRuntime();

  test.each([
    "shots/bikes.mp4",
    "shots/bbb-trailer.mp4",
    "shots/bbb-720p-5.1.mp4",
    "shots/tears-of-steel-battle.webm",
    "speech/talking-head-vertical-hevc.mp4",
    "speech/face-moving-closeup.mp4",
    "awkward/screen-recording-vfr.mp4",
    "awkward/h264-444.mp4",
    "awkward/odd-height-720x405.mpg",
    "awkward/vp9-10bit.webm",
  ])("%s has its labelled transitions and no others", async (file) => {
    const path = join(CORPUS, file);
    const shots = await findShots(runtime, await runtime.open(path), unwatched());
    const truth = labelsOf(path);
    const counted = tally(
      truth,
      shots.slice(1).map(({ from }) => from),
    );
    expect(counted).toMatchObject({
      cutsFound: truth.cuts.length,
      blendsFound: truth.blends.length,
      false: [],
    });
  });
});
